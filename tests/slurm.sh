#!/usr/bin/env bash
# Run a command beside a one-node Slurm on loopback, then stop it:
#   sudo tests/slurm.sh .venv/bin/pytest -m slurm
# Needs root and Debian's slurm-wlm and munge. For throwaway machines: srun inside a job ignores
# SLURM_CONF, so the config has to go in /etc/slurm.
set -euo pipefail

conf=/etc/slurm/slurm.conf
if [ -e "$conf" ]; then
  echo "$conf exists; this script will not touch a configured Slurm" >&2
  exit 1
fi
state=$(mktemp -d)
chmod 755 "$state"
daemons=()
stop() {
  scancel --quiet --user root || true
  kill "${daemons[@]}" || true
  wait
  rm -rf "$conf" "$state"
}
trap stop EXIT

host=$(hostname -s)
cat >"$conf" <<CONF
ClusterName=matchbox
SlurmctldHost=$host(127.0.0.1)
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
AuthInfo=socket=$state/munge.socket
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SlurmdParameters=config_overrides
MinJobAge=3600
ReturnToService=2
StateSaveLocation=$state/controller
SlurmdSpoolDir=$state/node
SlurmctldPidFile=$state/slurmctld.pid
SlurmdPidFile=$state/slurmd.pid
NodeName=$host NodeAddr=127.0.0.1 CPUs=8 RealMemory=16000
PartitionName=main Nodes=$host Default=YES MaxTime=INFINITE State=UP
CONF
mkdir "$state/controller" "$state/node"

mungekey --create --keyfile "$state/munge.key"
munged --foreground --force --key-file "$state/munge.key" --socket "$state/munge.socket" \
  --pid-file "$state/munge.pid" --seed-file "$state/munge.seed" 2>"$state/munge.log" &
daemons+=($!)
sleep 1
for daemon in slurmctld slurmd; do
  "$daemon" -D >"$state/$daemon.log" 2>&1 &
  daemons+=($!)
done

for _ in $(seq 30); do
  if [ "$(sinfo --noheader --format %T 2>/dev/null)" = idle ]; then
    "$@"
    exit
  fi
  sleep 1
done
cat "$state"/*.log >&2
exit 1
