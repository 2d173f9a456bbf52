# Runs a shuffle on machines that have no IPv4 address, not even on loopback, and reads the driver's console there.
. "$(dirname "$0")/common"
[ -e /proc/net/if_inet6 ] || skip "this kernel has no IPv6"
needs python3

add_switch
number=0
for name in master worker1 worker2 app; do
  plug_in $name "fd77::$((++number))/64" nodad
  at $name ip address delete 127.0.0.1/8 dev lo
done

# What Slurm, Kubernetes and YARN would tell executors, with their manager on another machine and on this one.
for manager in fd77::1 '[fd77::1]' ::1; do
  found=$(at app java -cp "$("$root/dispatchery" classpath):$work/classes" OwnAddress "$manager")
  [ "$found" = fd77:0:0:0:0:0:0:4 ] || fail "the driver's address towards $manager is $found"
done

start_master fd77::1
start_worker worker1 fd77::1 --cores 1
start_worker worker2 '[fd77::1]:7077' --cores 1
start_application app fd77::1 --set console=true
console=$(grep -o -m 1 'http://\[::1\]:[^ ]*' "$run/app.err") || fail "the console is not on ::1"
at app python3 -c 'import sys, urllib.request as r; r.build_opener(r.ProxyHandler({})).open(sys.argv[1])' "$console" ||
  fail "the console does not answer"
touch "$run/go"
wait $! || fail "the application failed"
check_output app "fd77:0:0:0:0:0:0:2, fd77:0:0:0:0:0:0:3"
echo "namespaces: a shuffle ran over IPv6 alone"
