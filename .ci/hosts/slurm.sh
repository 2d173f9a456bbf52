#!/bin/bash
# Slurm with accounting, as root: slurm.sh start|stop DIR. Clients first source DIR/env.
#
# The controllers and two nodes each have a network namespace, and this machine is the login node. The cluster "test" has the
# nodes n1 and n2, with four fake GPUs each. The cluster "other" has the same two machines as o1 and o2.
source "$(dirname "$0")/common"
NET=10.213.0
NAME=dcl-slurm
export SLURM_CONF=$D/test.conf

stop() {
  rm -f "$D/hold-epilog"
  for cluster in test other; do
    # Jobs outlive slurmd, so cancel them first.
    [ -e "$D/$cluster.pid" ] || continue
    SLURM_CONF=$D/$cluster.conf timeout 10 scancel -p main && await 20 '[ -z "$(SLURM_CONF=$D/$cluster.conf squeue -h)" ]' || true
  done
  for n in n1 n2 o1 o2 test other slurmdbd mariadbd munged; do end $n KILL 10; done
  remove_machines
}

remove_machines() {
  ip link delete $NAME 2> /dev/null || true
  for machine in head 1 2; do
    [ -e /run/netns/$NAME-$machine ] || continue
    ip netns pids $NAME-$machine | xargs -r kill -KILL 2> /dev/null || true
    ip netns delete $NAME-$machine
  done
  if id $NAME &> /dev/null; then userdel --force $NAME; fi
}

make_machines() {
  useradd --system --no-create-home --no-user-group $NAME
  ip netns add $NAME-head
  ip -n $NAME-head link set dev lo up
  ip -n $NAME-head link add name switch up type bridge
  ip -n $NAME-head address add $NET.10/24 dev switch
  ip link add name $NAME up type veth peer name login netns $NAME-head
  ip address add $NET.20/24 dev $NAME
  ip -n $NAME-head link set dev login up master switch
  for n in 1 2; do
    ip netns add $NAME-$n
    ip -n $NAME-head link add name node$n up master switch type veth peer name eth0 netns $NAME-$n
    ip -n $NAME-$n address add $NET.$n/24 dev eth0
    ip -n $NAME-$n link set dev eth0 up
    ip -n $NAME-$n link set dev lo up
  done
}

# on MACHINE NAME COMMAND... starts a daemon there.
on() {
  run "$2" nsenter --net=/run/netns/$NAME-$1 "${@:3}"
}

# configure CLUSTER PREFIX_OF_NODES PORT
configure() {
  mkdir "$D/$1" "$D/${2}1" "$D/${2}2"
  cat > "$D/$1.conf" << END
ClusterName=$1
SlurmctldHost=$(hostname -s)($NET.10)
SlurmctldPort=$3
SlurmdPort=$(($3 + 1))
AuthInfo=socket=$D/munge.sock
AccountingStorageType=accounting_storage/slurmdbd
AccountingStorageHost=$NET.10
AccountingStoragePass=$D/munge.sock
AccountingStorageEnforce=limits,qos
StateSaveLocation=$D/$1
SlurmdSpoolDir=$D/%n
SlurmctldPidFile=$D/$1/pid
SlurmdPidFile=$D/%n/pid
ProctrackType=proctrack/linuxproc
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU_Memory,CR_LLN
DefMemPerCPU=256
SchedulerParameters=batch_sched_delay=0,sched_interval=1
SlurmdParameters=config_overrides
GresTypes=gpu
Epilog=$D/epilog
MailProg=/bin/true
KillWait=30
ReturnToService=2
NodeName=${2}[1-2] NodeAddr=$NET.1,$NET.2 CPUs=32 RealMemory=65536 Gres=gpu:4
PartitionName=main Nodes=ALL Default=YES MaxTime=1-0
PartitionName=short Nodes=ALL MaxTime=1
END
}

start_accounting() {
  (umask 077; cat > "$D/slurmdbd.conf") << END
AuthInfo=socket=$D/munge.sock
DbdHost=localhost
PidFile=$D/slurmdbd.own-pid
StorageType=accounting_storage/mysql
StorageHost=127.0.0.1
StorageUser=root
END
  local database=(--no-defaults --user=root --datadir="$D/database" --innodb-log-file-size=8M --innodb-flush-log-at-trx-commit=0)
  mariadb-install-db "${database[@]}" --skip-test-db > "$D/database.log" 2>&1
  on head mariadbd mariadbd "${database[@]}" --socket="$D/database.sock" --bind-address=127.0.0.1 --skip-grant-tables
  await 60 '[ -S "$D/database.sock" ]'
  # Its command line names the directory only so that it can be recognized.
  on head slurmdbd bash -c 'exec -a "$0" slurmdbd -D' "$D/slurmdbd"
  await 60 'sacctmgr list clusters'
  {
    sacctmgr -i add cluster test other
    sacctmgr -i add qos single MaxSubmitJobsPerUser=1
    sacctmgr -i add qos wide MinTRESPerJob=cpu=8
    sacctmgr -i add qos narrow MaxTRESPerNode=cpu=1
    sacctmgr -i add user $NAME Account=root
    sacctmgr -i modify user root set QOS+=single,wide,narrow
  } > "$D/sacctmgr.log"
}

start() {
  [ ! -e "$D/munged.pid" ] || { echo "already started" >&2; exit 1; }
  [ $UID = 0 ] || { echo "it needs root" >&2; exit 1; }
  if ! hash slurmctld slurmd slurmdbd sbatch munged mariadbd mariadb-install-db ip 2> /dev/null; then
    # Unless policy-rc.d forbids it, Debian starts the packaged services on install.
    apt-get update -qq
    DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends \
      slurmctld slurmd slurmdbd slurm-client munge mariadb-server iproute2
  fi
  trap stop EXIT
  # A run that was killed may have left them.
  remove_machines
  make_machines

  # The other account needs its own copy of the jars, since it may be unable to enter the checkout.
  cp -rL "$(dirname "$0")/../../cli/target/lib" "$D/lib"
  chmod -R a+rX "$D"
  mkdir -m 1777 "$D/tmp"
  (umask 077; head -c 128 /dev/urandom > "$D/munge.key")
  echo "export SLURM_CONF=$SLURM_CONF TMPDIR=$D/tmp" > "$D/env"
  printf '#!/bin/sh\nwhile [ -e %s ]; do /bin/sleep 0.1; done\n' "$D/hold-epilog" > "$D/epilog"
  chmod +x "$D/epilog"
  for n in 0 1 2 3; do mknod "$D/gpu$n" c 1 3; done
  echo "Name=gpu File=$D/gpu[0-3]" > "$D/gres.conf"
  configure test n 16817
  configure other o 16827

  run munged munged -F -f --key-file="$D/munge.key" --socket="$D/munge.sock" --pid-file="$D/munge.own-pid" --seed-file="$D/munge.seed"
  await 10 '[ -S "$D/munge.sock" ]'
  start_accounting
  for cluster in test other; do on head $cluster slurmctld -D -c -f "$D/$cluster.conf"; done
  for n in 1 2; do
    on $n n$n slurmd -D -N n$n -f "$D/test.conf"
    on $n o$n slurmd -D -N o$n -f "$D/other.conf"
  done
  await 60 '[ "$(sinfo -M test,other -p main -h -N -o %t | grep -cx idle)" = 4 ]'
  trap - EXIT
}
case $1 in start | stop) $1 ;; *) exit 2 ;; esac
