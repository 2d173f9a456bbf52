#!/bin/bash
# Two MiniYARNClusters on loopback, as root: yarn.sh start|stop DIR. Clients of the plain one first source DIR/env.
# The one with HDFS and Kerberos is in DIR/secure.
source "$(dirname "$0")/common"
Y=$(dirname "$(realpath "$0")")/yarn
TOOLS=${TOOLS:-${XDG_CACHE_HOME:-$HOME/.cache}/dispatchery-hosts/yarn}

stop() { end plain KILL 10; end secure KILL 10; }

# mini KIND DIR runs one in its own PID namespace, so that the containers end with it.
mini() {
  mkdir -p "$2"; cd "$2"
  run "$1" unshare --mount-proc --pid --kill-child java -XX:TieredStopAtLevel=1 -XX:+UseSerialGC -XX:-UsePerfData -Djava.net.preferIPv4Stack=true -Djava.io.tmpdir="$2" -cp "$Y:$TOOLS/lib/*" "$Y/Mini.java" "$2/" "$1"
  disown
}

start() {
  [ ! -e "$D/plain.log" ] || { echo "use a new directory" >&2; exit 1; }
  [ $UID = 0 ] || { echo "it needs root" >&2; exit 1; }
  if [ ! -d "$TOOLS/lib" ] || ! cmp -s "$Y/pom.xml" "$TOOLS/pom.xml"; then
    rm -rf "$TOOLS/lib" "$TOOLS/lib.part"; mkdir -p "$TOOLS"; cat "$Y/pom.xml" >"$TOOLS/pom.xml"
    mvn -B -q -f "$TOOLS/pom.xml" org.apache.maven.plugins:maven-dependency-plugin:3.11.0:copy-dependencies -DoutputDirectory=lib.part; mv "$TOOLS/lib.part" "$TOOLS/lib"
  fi
  trap stop EXIT
  mini secure "$D/secure"
  mini plain "$D"
  ready='[ -e conf/yarn-site.xml ] && [ -e secure/conf/yarn-site.xml ]'
  await 300 "$ready"' || grep -qE "^(Exception in thread .main|error:)" plain.log secure.log'
  eval "$ready" || exit 1
  echo "export HADOOP_CONF_DIR=$D/conf" >env
  trap - EXIT
}
case $1 in start | stop) $1 ;; *) exit 2 ;; esac
