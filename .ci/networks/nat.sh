# Runs shuffles with the driver behind one NAT gateway and a Worker behind another, which publish their ports under other
# numbers. The Master and the other Worker have firewalls. All four admit only the configured ports, forget a connection
# after five idle seconds, and then drop its packets without a word.
#
# The second round follows an idle spell, and must find every connection still there. Before the third, the executors'
# connections to each other are dropped anyway, and a fetch has only one try.
. "$(dirname "$0")/common"
needs nft
rounds=(first after-idling after-dropping)
guards=(master worker1 gateway1 gateway2)

# Takes the machine, its netfilter hook, and the rule for new connections.
guard() {
  at "$1" nft -f - << EOF
table ip firewall {
  counter forgotten {}
  chain guard {
    type filter hook $2 priority filter; policy drop
    iif lo accept
    ct state established,related accept
    ct state invalid tcp flags & (fin | rst) == 0 counter name forgotten drop
    $3
  }
}
EOF
  at "$1" sh -ec 'cd /proc/sys/net/netfilter; echo 5 > nf_conntrack_tcp_timeout_established; echo 0 > nf_conntrack_tcp_loose'
}

# Takes the gateway, the machine behind it, and the map from published ports to that machine's own.
hide() {
  add_machine "$2"
  at "$1" ip link add name inside up type veth peer name eth0 netns "$prefix-$2"
  at "$1" ip address add 192.168.7.1/24 dev inside
  at "$2" ip address add 192.168.7.2/24 dev eth0
  at "$2" ip link set dev eth0 up
  at "$2" ip route add default via 192.168.7.1
  at "$1" sh -c 'echo 1 > /proc/sys/net/ipv4/ip_forward'
  guard "$1" forward 'ct state new iif inside accept; ct state new ct status dnat accept'
  at "$1" nft -f - << EOF
table ip nat {
  chain inbound { type nat hook prerouting priority dstnat; iif eth0 ip protocol tcp dnat to 192.168.7.2 : tcp dport map { $3 }; }
  chain outbound { type nat hook postrouting priority srcnat; oif eth0 masquerade; }
}
EOF
}

play() {
  local lines=$(($(wc -l < "$run/app.out") + 1))
  touch "$run/$1"
  await "the round \"$1\" ended" awk -v lines=$lines 'END { exit NR < lines }' "$run/app.out"
}

add_switch
at switch nft --check 'table ip trial { chain trial { type nat hook postrouting priority 0; ct mark 0 masquerade; }; }' ||
  skip "this kernel lacks nftables with NAT"
number=0
for name in "${guards[@]}"; do
  plug_in "$name" "10.78.0.$((++number))/24"
done
guard master input 'ct state new tcp dport 7077 accept'
guard worker1 input 'ct state new tcp dport { 7078, 7100-7101 } accept'
hide gateway1 worker2 '17078 : 7078, 17100 : 7100, 17101 : 7101'
hide gateway2 app '17000 : 7000'

probes=(--set netty.keepalive=1s)
start_master 10.78.0.1 "${probes[@]}"
start_worker worker1 10.78.0.1 "${probes[@]}" --cores 1 --set port=7078
start_worker worker2 10.78.0.1 "${probes[@]}" --cores 1 --set port=7078 \
  --set advertised.host=10.78.0.3 --set advertised.port=17078 \
  --set executor.advertised.host=10.78.0.3 --set executor.advertised.port=17100
start_application app 10.78.0.1 "${probes[@]}" --set port=7000 \
  --set advertised.host=10.78.0.4 --set advertised.port=17000 --set executor.ports=7100-7101 \
  --set rpc.idle.check=1s --set fetch.tries=1 --set fetch.timeout=1h
application=$!
grep -qx netty://10.78.0.3:17078 "$run/worker2.out" || fail "the hidden Worker advertises another address"

play first
sleep 7
play after-idling
for name in "${guards[@]}"; do
  [[ $(at "$name" nft list counter ip firewall forgotten) == *'packets 0 '* ]] || fail "$name forgot a connection"
done

at gateway1 nft -f - << EOF
table ip dropping {
  chain executors {
    type filter hook forward priority filter - 1
    ct state new ct mark set 1
    ct mark 0 tcp flags & psh == psh ct original proto-dst { 7100, 17100 } counter drop
  }
}
EOF
sleep 2
play after-dropping
wait $application || fail "the application failed"
[[ $(at gateway1 nft list table ip dropping) == *'packets '[1-9]* ]] || fail "no dropped connection was tried"
check_output app "10.78.0.2, 10.78.0.3"
echo "namespaces: shuffles ran through NAT and firewalls, after an idle spell, and after connections were dropped"
