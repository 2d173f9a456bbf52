# Runs a shuffle with 20 ms of delay each way between any two of the driver, the Master and the two Workers.
. "$(dirname "$0")/common"
needs python3
names=(master worker1 worker2 app)

add_machine switch
at switch ip tuntap add dev trial mode tun || skip "cannot make TUN devices here"
on switch python3 "$root/.ci/networks/delay.py" 20 "${names[@]/#/to-}"
await "the relay made its devices" test -s "$run/switch.out"
number=0
for name in "${names[@]}"; do
  add_machine "$name"
  at switch ip link set dev "to-$name" netns "$prefix-$name"
  at "$name" ip address add "10.79.0.$((++number))/24" dev "to-$name"
  at "$name" ip link set dev "to-$name" up
done

start_master 10.79.0.1
start_worker worker1 10.79.0.1 --cores 1
start_worker worker2 10.79.0.1 --cores 1
touch "$run/go"
start_application app 10.79.0.1
wait $! || fail "the application failed"
check_output app "10.79.0.2, 10.79.0.3"

# The kernel's own measure of the Workers' connections shows that the delay was real.
least=$(at master ss --tcp --info --no-header state established | grep -oP 'minrtt:\K\d+' | sort -n | head -n 1)
((least >= 40)) || fail "a round trip took only $least ms"
echo "namespaces: a shuffle ran over links with a round trip of $least ms"
