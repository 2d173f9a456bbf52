#!/bin/bash
# One-node Kubernetes on loopback, as root: kubernetes.sh start|restart_api|stop DIR.
# Clients first source DIR/env, which gives them the rights of a driver. DIR/kubeconfig is the administrator's.
# Pods need hostNetwork: true, image localhost/java:17 and imagePullPolicy: Never. There is no DNS or service network.
source "$(dirname "$0")/common"
PORT=${PORT:-16443}; TOOLS=${TOOLS:-${XDG_CACHE_HOME:-$HOME/.cache}/dispatchery-hosts/kubernetes}
PROJECT=$(realpath "$(dirname "$0")/../..")
export PATH=$TOOLS/bin:$PATH KUBECONFIG=$D/kubeconfig KUBECACHEDIR=$D/cache
stop() {
  # Deleting the pods lets the runtime remove their cgroups.
  if [ -e "$D/node.pid" ]; then
    timeout 10 kubectl delete pods -A --all --grace-period=1 &>/dev/null || true
    ids=$(ls "$D/containerd/io.containerd.runtime.v2.task/k8s.io" 2>/dev/null || true)
  fi
  for n in node scheduler controllers apiserver etcd; do end $n KILL 10; done
  for i in ${ids:-}; do await 5 "find /sys/fs/cgroup -depth -path '*/k8s.io/$i' -delete" || true; done
}
start() {
  [ ! -e "$D/etcd" ] || { echo "use a new directory" >&2; exit 1; }
  [ $UID = 0 ] || { echo "it needs root" >&2; exit 1; }
  [ -x "$TOOLS/bin/kubelet" ] || micromamba create -y -q -p "$TOOLS" --override-channels -c conda-forge kubernetes-server=1.34.3 kubernetes-client=1.34.3 etcd=3.4.16
  mkdir -p "$D"; cd "$D"; trap stop EXIT
  token=$(openssl rand -hex 16)
  (umask 077
    openssl req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out cert.pem -subj /CN=test -addext subjectAltName=IP:127.0.0.1 2>/dev/null
    echo "$token,admin,admin,system:masters" >tokens.csv
    cat >kubeconfig <<END
apiVersion: v1
kind: Config
clusters: [{name: t, cluster: {server: "https://127.0.0.1:$PORT", certificate-authority: "$D/cert.pem"}}]
users: [{name: t, user: {token: "$token"}}]
contexts: [{name: t, context: {cluster: t, user: t, namespace: default}}]
current-context: t
END
  )
  echo "export KUBECONFIG=$D/driver.kubeconfig KUBECACHEDIR=$KUBECACHEDIR PATH=$TOOLS/bin:\$PATH" >env
  db=http://127.0.0.1:$((PORT + 1)) peer=http://127.0.0.1:$((PORT + 2))
  run etcd etcd --data-dir="$D/etcd" --listen-client-urls=$db --advertise-client-urls=$db \
    --listen-peer-urls=$peer --initial-advertise-peer-urls=$peer --initial-cluster=default=$peer
  api
  run controllers kube-controller-manager --kubeconfig="$KUBECONFIG" --secure-port=0 --leader-elect=false --root-ca-file=cert.pem --flex-volume-plugin-dir="$D/flex"
  run scheduler kube-scheduler --kubeconfig="$KUBECONFIG" --secure-port=0 --leader-elect=false
  # Turn away every pod that could make the node pull an image.
  kubectl apply -f - >/dev/null <<END
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: no-pull}
spec:
  matchConstraints: {resourceRules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [pods]}]}
  validations: [{expression: "(object.spec.containers + object.spec.?initContainers.orValue([])).all(c, c.imagePullPolicy == 'Never')"}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: no-pull}
spec: {policyName: no-pull, validationActions: [Deny]}
END
  node
  await 120 'kubectl get serviceaccount/default configmap/kube-root-ca.crt'
  kubectl apply -f "$PROJECT/backends/kubernetes/rbac.yaml" >/dev/null
  (umask 077; sed "s/$token/$(kubectl create token dispatchery-driver --duration=12h)/" kubeconfig >driver.kubeconfig)
  await 120 'kubectl --kubeconfig=driver.kubeconfig get pods'
  trap - EXIT
}
api() {
  # This etcd is too old for the watch cache: with it on, a watch without a resource version gets only errors.
  run apiserver kube-apiserver --watch-cache=false --etcd-servers=http://127.0.0.1:$((PORT + 1)) --bind-address=127.0.0.1 --advertise-address=127.0.0.1 --secure-port=$PORT \
    --endpoint-reconciler-type=none --service-cluster-ip-range=127.1.0.0/24 --authorization-mode=RBAC --token-auth-file="$D/tokens.csv" \
    --tls-cert-file=cert.pem --tls-private-key-file=key.pem --service-account-issuer=https://127.0.0.1:$PORT \
    --service-account-key-file=cert.pem --service-account-signing-key-file=key.pem \
    --kubelet-client-certificate=cert.pem --kubelet-client-key=key.pem
  await 120 'kubectl get --raw /readyz'
}
restart_api() {
  cd "$D"; end apiserver KILL 10
  api
}
node() {
  hash containerd runc busybox 2>/dev/null || { apt-get update -qq; DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends containerd runc busybox-static; }
  # One image holds busybox, this machine's Java and Dispatchery's jars. It sleeps by default, so it is the pause image too.
  jdk=$(dirname "$(dirname "$(realpath "$(command -v java)")")")
  mkdir -p image/root/{bin,tmp,opt/dispatchery/lib}; chmod 1777 image/root/tmp
  cp "$PROJECT"/cli/target/lib/*.jar image/root/opt/dispatchery/lib
  for a in $(busybox --list); do ln -s /usr/bin/busybox "image/root/bin/$a"; done
  tar -cf image/layer.tar -C image/root bin tmp opt
  tar -rhf image/layer.tar --hard-dereference --exclude=src.zip --exclude='*nocoops*.jsa' --ignore-failed-read /usr/bin/busybox "$jdk"/{bin/java,conf,lib} \
    $(ldd "$jdk/bin/java" "$jdk/lib/server/libjvm.so" | grep -oE ' /lib[^ ]+|/lib64/[^ ]+' | sort -u) 2>/dev/null
  echo '{"architecture":"amd64","os":"linux","config":{"Env":["PATH=/bin:'"$jdk"'/bin"],"Cmd":["sleep","inf"]},
    "rootfs":{"type":"layers","diff_ids":["sha256:'"$(openssl dgst -sha256 -r image/layer.tar | cut -c-64)"'"]}}' >image/config.json
  echo '[{"Config":"config.json","RepoTags":["localhost/java:17"],"Layers":["layer.tar"]}]' >image/manifest.json
  tar -cf image.tar -C image manifest.json config.json layer.tar; rm -r image
  cat >containerd.toml <<END
version = 2
root = "$D/images"
state = "$D/containerd"
disabled_plugins = ["io.containerd.internal.v1.opt", "io.containerd.internal.v1.tracing", "io.containerd.tracing.processor.v1.otlp"]
grpc.address = "$D/cri.sock"
[plugins."io.containerd.grpc.v1.cri"]
sandbox_image = "localhost/java:17"
restrict_oom_score_adj = true # pods get no better OOM protection than their parent
cni.conf_dir = "$D/cni"
END
  # The node is Ready only with a network configuration, though hostNetwork pods never use it.
  mkdir cni; echo '{"cniVersion":"0.4.0","name":"none","type":"loopback"}' >cni/none.conf
  cat >kubelet.yaml <<END
apiVersion: kubelet.config.k8s.io/v1beta1
kind: KubeletConfiguration
address: 127.0.0.1
port: $((PORT + 3))
healthzPort: 0
authentication: {x509: {clientCAFile: "$D/cert.pem"}}
authorization: {mode: AlwaysAllow}
containerRuntimeEndpoint: unix://$D/cri.sock
podLogsDir: $D/pods
volumePluginDir: $D/flex
resolvConf: ""
oomScoreAdj: 0
cgroupsPerQOS: false
enforceNodeAllocatable: []
makeIPTablesUtilChains: false
imageGCHighThresholdPercent: 100
evictionHard: {memory.available: 100Mi}
END
  # Own PID and mount namespaces: ending this one process ends every container and drops every mount.
  cat >node.sh <<'END'
set -e
for d in /run/containerd /var/lib/kubelet /var/log/containers; do mkdir -p $d; mount -t tmpfs none $d; done
# The kubelet rewrites these machine-wide settings, so give it private copies.
for s in vm/overcommit_memory vm/panic_on_oom kernel/panic kernel/panic_on_oops kernel/keys/root_max{keys,bytes}; do
  cat /proc/sys/$s >/run/containerd/${s##*/}; mount --bind /run/containerd/${s##*/} /proc/sys/$s
done
containerd -c containerd.toml &>containerd.log &
until [ -S cri.sock ]; do sleep .1; done
ctr -a cri.sock -n k8s.io images import image.tar; rm image.tar
kubelet --config=kubelet.yaml --kubeconfig=kubeconfig --root-dir="$PWD/kubelet" --cert-dir="$PWD/kubelet/pki" \
  --hostname-override=localhost --node-ip=127.0.0.1 &>kubelet.log &
wait
END
  run node unshare --mount-proc --pid --kill-child bash "$D/node.sh"
  await 180 'kubectl get node localhost -o jsonpath="{.spec.taints}{.status.conditions[?(@.type==\"Ready\")].status}" | grep -qx True'
  # The kubelet publishes no loopback address, and pod logs need one.
  kubectl patch node localhost --subresource=status -p '{"status":{"addresses":[{"type":"InternalIP","address":"127.0.0.1"}]}}' >/dev/null
}
case $1 in start | restart_api | stop) $1 ;; *) exit 2 ;; esac
