#!/bin/bash
# One-node Slurm on loopback, as root: slurm.sh start|stop DIR. Clients first source DIR/env.
source "$(dirname "$0")/common"
PORT=${PORT:-16817}
export SLURM_CONF=$D/slurm.conf
stop() {
  # Jobs outlive slurmd, so cancel them first.
  if [ -e "$D/slurmd.pid" ]; then timeout 10 scancel -p main && await 20 '[ -z "$(squeue -h)" ]' || true; fi
  for n in slurmd slurmctld munged; do end $n TERM 10 || end $n KILL 10; done
}
start() {
  [ ! -e "$D/munged.pid" ] || { echo "already started" >&2; exit 1; }
  [ $UID = 0 ] || { echo "it needs root" >&2; exit 1; }
  # The daemons bind to whatever the host name resolves to.
  [ "$(getent ahostsv4 "$(hostname)" | cut -d' ' -f1 | sort -u)" = 127.0.0.1 ] || { echo "host name must resolve to 127.0.0.1" >&2; exit 1; }
  if ! hash slurmctld slurmd sbatch munged 2>/dev/null; then
    # Unless policy-rc.d forbids it, Debian starts the packaged services on install.
    apt-get update -qq; DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends slurmctld slurmd slurm-client munge
  fi
  mkdir -p "$D/state" "$D/spool" "$D/tmp"
  (umask 077; head -c 128 /dev/urandom >"$D/munge.key")
  echo "export SLURM_CONF=$SLURM_CONF TMPDIR=$D/tmp" >"$D/env"
  cat >"$SLURM_CONF" <<END
ClusterName=test
SlurmctldHost=$(hostname -s)(127.0.0.1)
SlurmctldPort=$PORT
SlurmdPort=$((PORT + 1))
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
AuthInfo=socket=$D/munge.sock
StateSaveLocation=$D/state
SlurmdSpoolDir=$D/spool
SlurmctldPidFile=$D/state/pid
SlurmdPidFile=$D/spool/pid
ProctrackType=proctrack/linuxproc
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU_Memory
DefMemPerCPU=256
SchedulerParameters=batch_sched_delay=0,sched_interval=1
SlurmdParameters=config_overrides
MailProg=/bin/true
KillWait=30
ReturnToService=2
NodeName=n1 NodeAddr=127.0.0.1 CPUs=${CPUS:-32} RealMemory=65536
PartitionName=main Nodes=n1 Default=YES MaxTime=1-0
END
  trap stop EXIT
  run munged munged -F -f --key-file="$D/munge.key" --socket="$D/munge.sock" --pid-file="$D/state/munge.pid" --seed-file="$D/munge.seed"
  await 10 '[ -S "$D/munge.sock" ]'
  run slurmctld slurmctld -D -c -f "$SLURM_CONF"
  run slurmd slurmd -D -N n1 -f "$SLURM_CONF"
  await 30 '[ "$(sinfo -h -o %t 2>/dev/null)" = idle ]'
  trap - EXIT
}
case $1 in start | stop) $1 ;; *) exit 2 ;; esac
