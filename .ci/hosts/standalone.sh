#!/bin/bash
# A Master and two Workers of two cores on loopback: standalone.sh start|stop DIR. Clients first source DIR/env.
source "$(dirname "$0")/common"
dispatchery=$(dirname "$(realpath "$0")")/../../dispatchery

# Each prints its URL once it is ready.
launch() {
  local name=$1
  shift
  "$dispatchery" "$@" --set "scratch.dir=$D/$name" < /dev/null > "$D/$name.url" 2> "$D/$name.log" &
  echo $! > "$D/$name.pid"
  await 120 "[ -s '$D/$name.url' ] || ! kill -0 $!"
  [ -s "$D/$name.url" ]
}

stop() {
  for name in worker1 worker2 master; do end $name TERM 120; done
}

start() {
  mkdir -p "$D"
  trap stop EXIT
  (umask 077 && echo "export DISPATCHERY_CLUSTER_SECRET=$(head -c 24 /dev/urandom | base64)" > "$D/env")
  . "$D/env"
  launch master master --port 0
  for name in worker1 worker2; do
    launch $name worker --master "$(cat "$D/master.url")" --cores 2 --memory 2g
  done
  trap - EXIT
}

case $1 in start | stop) $1 ;; *) exit 2 ;; esac
