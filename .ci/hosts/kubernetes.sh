#!/bin/bash
# One-node Kubernetes on loopback, as root: kubernetes.sh start|stop_api|start_api|stop DIR.
# Clients first source DIR/env, which gives them the rights of a driver. DIR/kubeconfig is the administrator's.
# Pods use the image localhost/dispatchery:1, or else imagePullPolicy: Never. Those without hostNetwork: true are on a bridge that
# has a namespace of its own and no route out. There is no DNS, and `kubernetes.sh forward DIR FROM:PORT TO:PORT` serves a Service.
source "$(dirname "$0")/common"
PORT=${PORT:-16443}; TOOLS=${TOOLS:-${XDG_CACHE_HOME:-$HOME/.cache}/dispatchery-hosts/kubernetes}
NET=10.78.0; IMAGE=localhost/dispatchery:1
PROJECT=$(realpath "$(dirname "$0")/../..")
export PATH=$TOOLS/bin:$PATH KUBECONFIG=$D/kubeconfig KUBECACHEDIR=$D/cache
stop() {
  # Deleting the pods lets the runtime remove their cgroups.
  if [ -e "$D/node.pid" ]; then
    timeout 10 kubectl delete pods -A --all --grace-period=1 &>/dev/null || true
    ids=$(ls "$D/containerd/io.containerd.runtime.v2.task/k8s.io" 2>/dev/null || true)
  fi
  for n in node scheduler controllers apiserver etcd relay; do end $n KILL 10; done
  for f in "$D"/service-*.pid; do end "$(basename "$f" .pid)" KILL 10; done
  umount "$D/switch" 2>/dev/null || true
  for i in ${ids:-}; do await 5 "find /sys/fs/cgroup -depth -path '*/k8s.io/$i' -delete" || true; done
}
start() {
  [ ! -e "$D/etcd" ] || { echo "use a new directory" >&2; exit 1; }
  [ $UID = 0 ] || { echo "it needs root" >&2; exit 1; }
  [ -x "$TOOLS/bin/kubelet" ] || micromamba create -y -q -p "$TOOLS" --override-channels -c conda-forge kubernetes-server=1.34.3 kubernetes-client=1.34.3 etcd=3.4.16
  mkdir -p "$D"; cd "$D"; trap stop EXIT
  token=$(openssl rand -hex 16)
  (umask 077
    openssl req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out cert.pem -subj /CN=test -addext subjectAltName=IP:127.0.0.1,IP:$NET.1 2>/dev/null
    # Only a client that asks for this name is shown this certificate.
    openssl req -x509 -key key.pem -out named.pem -subj /CN=named -addext subjectAltName=DNS:api.dispatchery.test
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
  start_api
  run controllers kube-controller-manager --kubeconfig="$KUBECONFIG" --secure-port=0 --leader-elect=false --root-ca-file=cert.pem --flex-volume-plugin-dir="$D/flex"
  run scheduler kube-scheduler --kubeconfig="$KUBECONFIG" --secure-port=0 --leader-elect=false
  # Turn away every pod that could make the node pull an image.
  kubectl apply -f - >/dev/null <<END
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: no-pull}
spec:
  matchConstraints: {resourceRules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [pods]}]}
  validations: [{expression: "(object.spec.containers + object.spec.?initContainers.orValue([])).all(c, c.imagePullPolicy == 'Never' || c.image == '$IMAGE')"}]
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
start_api() {
  cd "$D"
  # This etcd is too old for the watch cache: with it on, a watch without a resource version gets only errors.
  run apiserver kube-apiserver --watch-cache=false --etcd-servers=http://127.0.0.1:$((PORT + 1)) --bind-address=127.0.0.1 --advertise-address=127.0.0.1 --secure-port=$PORT \
    --endpoint-reconciler-type=none --service-cluster-ip-range=$NET.0/27 --authorization-mode=RBAC --token-auth-file="$D/tokens.csv" \
    --tls-cert-file=cert.pem --tls-private-key-file=key.pem --tls-sni-cert-key=named.pem,key.pem --client-ca-file=cert.pem \
    --service-account-issuer=https://127.0.0.1:$PORT \
    --service-account-key-file=cert.pem --service-account-signing-key-file=key.pem \
    --kubelet-client-certificate=cert.pem --kubelet-client-key=key.pem
  await 120 'kubectl get --raw /readyz'
}
stop_api() {
  end apiserver KILL 10
}
# forward FROM:PORT TO does for one Service what kube-proxy would. TO is an address and a port, or a socket's path.
forward() {
  nsenter --net="$D/switch" ip address replace "${1%:*}/24" dev switch
  end "service-$1" KILL 10
  run "service-$1" nsenter --net="$D/switch" socat -lf "$D/services.log" "TCP-LISTEN:${1#*:},bind=${1%:*},fork,reuseaddr" "$([ -S "$2" ] && echo UNIX || echo TCP):$2"
  await 30 "nsenter --net='$D/switch' ss -Hltn src $1 | grep -q ."
}
network() {
  touch switch; unshare --net=switch ip link add name switch up type bridge
  # A bridge whose address is not set takes another as pods come and go.
  nsenter --net=switch ip link set switch address 02:00:00:00:00:01
  run relay socat "UNIX-LISTEN:$D/api.sock,fork" TCP:127.0.0.1:$PORT
  await 30 '[ -S api.sock ]'
  forward $NET.1:443 "$D/api.sock"
  mkdir -p cni/bin; ln -s /usr/lib/cni/{loopback,host-local} cni/bin
  printf '#!/bin/sh\nexec nsenter --net=%s /usr/lib/cni/bridge\n' "$D/switch" >cni/bin/bridge; chmod +x cni/bin/bridge
  cat >cni/pods.conf <<END
{"cniVersion": "0.4.0", "name": "pods", "type": "bridge", "bridge": "switch",
  "ipam": {"type": "host-local", "subnet": "$NET.0/24", "rangeStart": "$NET.32", "dataDir": "$D/cni/addresses"}}
END
}
node() {
  if ! hash containerd runc busybox socat ip 2>/dev/null || [ ! -x /usr/lib/cni/bridge ]; then
    apt-get update -qq
    DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends containerd runc busybox-static socat iproute2 containernetworking-plugins
  fi
  network
  # One layer holds busybox, this machine's Java and what the Dockerfile copies. The pause image has it too, and sleeps.
  jdk=$(dirname "$(dirname "$(realpath "$(command -v java)")")")
  mkdir -p image/root/{bin,tmp,opt/dispatchery/{bin,lib/backends}}; chmod 1777 image/root/tmp
  cp "$PROJECT"/cli/target/lib/*.jar image/root/opt/dispatchery/lib
  cp -rL "$PROJECT"/cli/target/lib/backends/kubernetes image/root/opt/dispatchery/lib/backends
  cp "$PROJECT"/cli/target/bin/dispatchery image/root/opt/dispatchery/bin; chmod -R a+rX image/root
  for a in $(busybox --list); do ln -s /usr/bin/busybox "image/root/bin/$a"; done
  tar -cf image/layer.tar -C image/root bin tmp opt
  tar -rhf image/layer.tar --hard-dereference --exclude=src.zip --exclude='*nocoops*.jsa' --ignore-failed-read /usr/bin/busybox "$jdk"/{bin/java,conf,lib} \
    $(ldd "$jdk/bin/java" "$jdk/lib/server/libjvm.so" | grep -oE ' /lib[^ ]+|/lib64/[^ ]+' | sort -u) 2>/dev/null
  layer=$(openssl dgst -sha256 -r image/layer.tar | cut -c-64)
  config() {
    echo '{"architecture":"amd64","os":"linux","config":{"Env":["PATH=/bin:'"$jdk"'/bin"],'"$1"'},"rootfs":{"type":"layers","diff_ids":["sha256:'"$layer"'"]}}'
  }
  config '"Cmd":["sleep","inf"]' >image/pause.json
  config '"User":"65532:65532","WorkingDir":"/tmp","Entrypoint":["sh","/opt/dispatchery/bin/dispatchery"]' >image/dispatchery.json
  echo '[{"Config":"pause.json","RepoTags":["localhost/java:17"],"Layers":["layer.tar"]},
    {"Config":"dispatchery.json","RepoTags":["'$IMAGE'"],"Layers":["layer.tar"]}]' >image/manifest.json
  tar -cf image.tar -C image manifest.json pause.json dispatchery.json layer.tar; rm -r image
  cat >containerd.toml <<END
version = 2
root = "$D/images"
state = "$D/containerd"
disabled_plugins = ["io.containerd.internal.v1.opt", "io.containerd.internal.v1.tracing", "io.containerd.tracing.processor.v1.otlp"]
grpc.address = "$D/cri.sock"
[plugins."io.containerd.grpc.v1.cri"]
sandbox_image = "localhost/java:17"
restrict_oom_score_adj = true # pods get no better OOM protection than their parent
netns_mounts_under_state_dir = true
cni.conf_dir = "$D/cni"
cni.bin_dir = "$D/cni/bin"
END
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
for d in /run/containerd /var/lib/{kubelet,cni} /var/log/containers; do mkdir -p $d; mount -t tmpfs none $d; done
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
case $1 in start | stop_api | start_api | forward | stop) $1 "${@:3}" ;; *) exit 2 ;; esac
