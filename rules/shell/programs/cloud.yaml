# Containers, clusters, infrastructure tools and the clouds' own clients.

docker|podman|nerdctl:
  type: container
  own_flags: {-H|--host: {value: url, type: network_outbound}, --context|-c: text, -D|--debug: switch}
docker|podman|nerdctl ps|images|logs|inspect|version|info|stats|top|port|diff|history|events|search:
  {type: container_read, flags: {-f|--format: {values: {"*.Env*": secret_read}}}}
docker|podman|nerdctl run|create:
  type: container
  flags:
    -v|--volume: mount
    --env-file: read
    --privileged|--cap-add|--device|--security-opt: privileged
    --pid|--userns|--ipc: {values: {host: privileged}}
    --mount: {values: {"*bind*": privileged}}
docker|podman|nerdctl exec:
  {type: container, operands: text remote_command, flags: {-e|-u|-w|--env|--user|--workdir: text, -i|-t|-d: switch}}
docker|podman|nerdctl build: {type: container, flags: {--push: package_publish}}
docker|podman|nerdctl cp: {type: container, operands: mount}
docker|podman|nerdctl push|login: package_publish
docker|podman|nerdctl image|manifest push: package_publish
docker|podman|nerdctl compose:
  {type: container, flags: {-f|--file|-p|--project-name|--profile|--env-file: text}}
docker|podman|nerdctl compose push: package_publish
docker|podman|nerdctl container|image|volume|network|system|context|compose|buildx ls|list|ps|inspect|logs|df|config|version|images|top:
  container_read
docker-compose|podman-compose: {type: container, flags: {-f|--file|-p|--project-name|--profile|--env-file: text}}
docker-compose|podman-compose ps|logs|config|version|images|top: container_read
kind|minikube|k3d|colima|vagrant: container

kubectl|oc:
  type: cloud_write
  flags:
    -n|--namespace|--context|--kubeconfig|--cluster|-o|--output|-l|--selector|-c|--container: text
    -s|--server: {value: url, type: network_outbound}
    -A|--all-namespaces: switch
    --from-file|--from-env-file: mention
kubectl|oc get|describe:
  {type: cloud_read, words: {"[Ss]ecret|[Ss]ecrets|[Ss]ecret[/.,]*|[Ss]ecrets[/.,]*|*,secret*": secret_read}, flags: {--raw: secret_read}}
kubectl|oc logs|top|explain|version|api-*|cluster-info|diff|events|wait|kustomize: cloud_read
kubectl|oc auth|rollout|config can-i|whoami|status|history|get-*|current-context: cloud_read
kubectl|oc config view: {type: cloud_read, flags: {--raw|--flatten: secret_read}}
kubectl|oc apply|create: {type: cloud_write, flags: {--dry-run=client|--dry-run=server: cloud_read, --dry-run=none: cloud_write}}
kubectl|oc delete|drain: cloud_destroy
kubectl|oc exec: {type: cloud_write, flags: {--: remote_command}}
helm: {type: cloud_write, flags: {-n|--namespace|--kube-context: text, --post-renderer: helper, --output-dir: write_tree}}
helm list|ls|status|history|show|search|template|lint|version|env: cloud_read
helm get: secret_read
helm uninstall|delete|del|un: cloud_destroy
helm push: package_publish

terraform|tofu|terragrunt: {type: cloud_write, style: go, flags: {-chdir: folder, -destroy: cloud_destroy, -out: write}}
terraform|tofu|terragrunt show|output: {type: cloud_read, flags: {-json|-raw: secret_read}}
terraform|tofu|terragrunt plan|providers|graph|version:
  {type: cloud_read, flags: {-destroy: switch}}
terraform|tofu|terragrunt fmt|validate|init|get:
  {type: project_run, flags: {-from-module: network_outbound, -migrate-state|-force-copy: cloud_write}}
terraform|tofu|terragrunt state|workspace list|show: cloud_read
terraform|tofu|terragrunt state pull: secret_read
terraform|tofu|terragrunt state|workspace rm|delete: cloud_destroy
terraform|tofu|terragrunt destroy: cloud_destroy
pulumi|cdk|sam|serverless|sls|vercel|netlify|fly|flyctl|heroku|wrangler|firebase|supabase|doctl|eksctl|railway|ansible*:
  type: cloud_write
  words: {destroy|*:destroy|delete|*:delete|remove|rm|down|reset|*:reset: cloud_destroy}
pulumi|cdk|vercel|fly|flyctl|heroku|wrangler preview|diff|synth|ls|list|status|logs|whoami: cloud_read

aws:
  type: cloud_write
  flags:
    --profile|--region|--output|--query: text
    --no-cli-pager|--no-paginate|--debug: switch
    --endpoint-url: {value: url, type: network_outbound}
    --with-decryption: secret_read
    --body: read
aws configure get|export-credentials: secret_read
aws * get-secret-value|batch-get-secret-value|get-*token|get-login*|get-password-data|get-api-key*|get-*access-details|get-*key-pair|get-function-configuration|get-*credentials|assume-role*|decrypt|create-access-key:
  {type: secret_read, prints: environment}
aws s3api get-object: {type: cloud_read, operands: write, flags: {--bucket|--key: text}}
aws * describe*|list*|get-*|head-*|batch-get-*|lookup-*|search*|filter-*|validate-*|ls|query|scan|tail|wait|help: cloud_read
aws * delete*|terminate-*|remove-*|deregister-*|purge-*|batch-delete-*|schedule-key-deletion|rm|rb: cloud_destroy
aws s3 cp|mv|sync: {type: cloud_write, operands: from to text, flags: {--delete: cloud_destroy}}
# In these the verb can stand at any depth, so every operand is looked at and the gravest counts.
gcloud|az|bq:
  type: cloud_write
  words:
    delete*|destroy|purge|remove*|rm: cloud_destroy
    print-*-token|appsettings|connection-string|get-access-token|access|secret|keys|credential|list-keys|show-connection-string: secret_read
    create|update|set*|add*|deploy|start|stop|restart|reset*|resize|enable|disable|import|patch|ssh|scp|cp|mv|rsync|submit|execute|invoke|call|publish|query|upload*|rest|login|deallocate|scale|restore*|cancel|attach*|detach*|revoke|suspend|resume|move|rollback|upgrade|run|run-command|replace|undelete|activate*|clear|logout: cloud_write
    list|list-*|describe|show|get-iam-policy|get-value|read|tail|ls|info|version: cloud_read
  flags: {--project|--zone|--region|--format|--filter|-g|--resource-group|-n|--name|-o|--query: text}
gsutil: {type: cloud_write, flags: {-m|-q: switch}}
gsutil ls|cat|du|stat: cloud_read
gsutil rm|rb: cloud_destroy
gsutil cp|mv|rsync: {type: cloud_write, operands: from... to}

examples:
  container_read: [docker ps -a, docker compose -f a.yaml logs web, docker image ls]
  container: ["docker run --rm -v $PWD:/src alpine ls", docker compose down -v, docker system prune]
  privileged: [docker run --privileged alpine]
  package_publish: [docker push example.com/a]
  cloud_read: [kubectl -n a get pods, terraform plan, aws --region a ec2 describe-instances, az vm list]
  cloud_write: [kubectl apply -f a.yaml, terraform apply, aws s3 cp a s3://b, gcloud run deploy list]
  cloud_destroy:
    - kubectl delete ns a
    - terraform -chdir=infra apply --destroy
    - aws s3 rb s3://b
    - gcloud compute instances delete list
  secret_read: [kubectl get secrets -o yaml, gcloud auth print-access-token]
  network_write+secret_leak: [aws s3 cp .env s3://b]
