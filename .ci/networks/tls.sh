# Runs two applications on one Master and two Workers, and listens in on the bridge between them.
#
# It runs twice. The control numbers the machines from 127.0.0.0/8, where Dispatchery uses no TLS, and the capture must
# hold the data. With ordinary addresses, and no other change, it must not.
. "$(dirname "$0")/common"
needs tcpdump
application_secret=application-$RANDOM$RANDOM$RANDOM

make_network() {
  local subnet=$1 number=0 name
  add_switch
  for name in master worker1 worker2 app1 app2; do
    plug_in $name "$subnet.$((++number))/24"
    at $name sh -c 'echo 1 > /proc/sys/net/ipv4/conf/all/route_localnet'
    at $name ip address delete 127.0.0.1/8 dev lo
    at $name ip address add 127.0.0.1/32 dev lo
  done
}

run_cluster() {
  local subnet=$1 name pid applications=() daemons=()
  run=$work/$2
  mkdir "$run"
  make_network "$subnet"
  on switch tcpdump -i switch -n -U -B 16384 --immediate-mode -Z root -w "$run/capture"
  local capture=$!
  await "the capture began" grep -qs listening "$run/switch.err"

  start_master "$subnet.1"
  daemons+=($!)
  for name in worker1 worker2; do
    start_worker $name "$subnet.1" --cores 2
    daemons+=($!)
  done

  # One after the other, so that each has an executor on either Worker. Neither is told its own address.
  for name in app1 app2; do
    DISPATCHERY_SECRET=$application_secret-$name start_application $name "$subnet.1"
    applications+=($!)
  done
  status | grep -c 'connected.cores=2/2' | grep -qx 2 || fail "the applications do not fill both Workers"
  touch "$run/go"
  for pid in "${applications[@]}"; do
    wait "$pid" || fail "an application failed"
  done
  for name in app1 app2; do
    check_output $name "$subnet.2, $subnet.3"
  done
  [ "$(status | cut -f 1,4 | sort -u)" = $'worker\tcores=0/2' ] || fail "the Master still holds something"

  kill "${daemons[@]}"
  wait "${daemons[@]}" || true
  [ -z "$(find "$run/worker1" "$run/worker2" -mindepth 1)" ] || fail "a Worker left files"
  kill "$capture"
  wait "$capture" || true
  grep -q '^0 packets dropped' "$run/switch.err" || fail "the capture is incomplete"
  remove_network
}

status() {
  at master "$root/dispatchery" standalone status --master "$subnet.1"
}

# How often a text is in what went between two machines, or between any.
sightings() {
  tcpdump -r "$run/capture" -w - "${2:-tcp}" 2> /dev/null | { grep -a -o -F -e "$1" || true; } | wc -l
}

run_cluster 127.77.0 control
shuffle=$(sightings "$marker" 'host 127.77.0.2 and host 127.77.0.3')
results=$(sightings "$marker" 'host 127.77.0.4')
secrets=$(sightings "$application_secret")
((shuffle > 0 && results > 0 && secrets > 0)) ||
  fail "with no TLS the capture should see shuffle data ($shuffle), results ($results) and secrets ($secrets)"
echo "namespaces: with no TLS, the data was seen $shuffle times in the shuffle and $results times in the results"

run_cluster 10.77.0 encrypted
packets=$(tcpdump -n -r "$run/capture" 'host 10.77.0.2 and host 10.77.0.3 and tcp' 2> /dev/null | wc -l)
((packets > 0)) || fail "nothing passed between the Workers"
for text in "$marker" "$application_secret" "$DISPATCHERY_CLUSTER_SECRET"; do
  (($(sightings "$text") == 0)) || fail "the link showed $text"
done
echo "namespaces: with TLS, neither the data nor a secret is in $(wc -c < "$run/capture") bytes of traffic"
