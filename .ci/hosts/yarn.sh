#!/bin/bash
# One-node MiniYARNCluster of 4 GB on loopback, as root: yarn.sh start|stop DIR. Clients first source DIR/env.
source "$(dirname "$0")/common"
Y=$(dirname "$(realpath "$0")")/yarn
TOOLS=${TOOLS:-${XDG_CACHE_HOME:-$HOME/.cache}/dispatchery-hosts/yarn}

stop() { end yarn KILL 10; }

start() {
  [ ! -e "$D/yarn.log" ] || { echo "use a new directory" >&2; exit 1; }
  [ $UID = 0 ] || { echo "it needs root" >&2; exit 1; }
  if [ ! -d "$TOOLS/lib" ] || ! cmp -s "$Y/pom.xml" "$TOOLS/pom.xml"; then
    rm -rf "$TOOLS/lib" "$TOOLS/lib.part"; mkdir -p "$TOOLS"; cat "$Y/pom.xml" >"$TOOLS/pom.xml"
    mvn -B -q -f "$TOOLS/pom.xml" org.apache.maven.plugins:maven-dependency-plugin:3.11.0:copy-dependencies -DoutputDirectory=lib.part; mv "$TOOLS/lib.part" "$TOOLS/lib"
  fi
  mkdir -p "$D"; cd "$D"; trap stop EXIT
  # In its own PID namespace, so that the containers end with it.
  run yarn unshare --mount-proc --pid --kill-child java -XX:TieredStopAtLevel=1 -XX:+UseSerialGC -Djava.net.preferIPv4Stack=true -Djava.io.tmpdir="$D" -cp "$TOOLS/lib/*" "$Y/Mini.java" "$D/"
  disown
  await 180 '[ -e conf/yarn-site.xml ] || grep -q "^Exception in thread \"main" yarn.log'; [ -e conf/yarn-site.xml ]
  echo "export HADOOP_CONF_DIR=$D/conf" >env
  trap - EXIT
}
case $1 in start | stop) $1 ;; *) exit 2 ;; esac
