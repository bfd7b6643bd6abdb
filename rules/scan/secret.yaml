# Credentials that are known by their shape. docs/scanning.md describes the format of these files.
#
# In examples, {a36} stands for 36 made-up characters, so that no file holds a whole token:
# a letters and digits, b base64, d digits, h hex, l lower case, u upper case, x "x", - dashes.
# «...» marks what is found, where that is not the whole example.

private_key:
  trigger: '-----BEGIN[ A-Z0-9]{0,20} PRIVATE KEY'
  # With a footer, whatever quotes or numbers the lines; then short; then cut off.
  pattern: '-----BEGIN[ A-Z0-9]{0,20} PRIVATE KEY(?: BLOCK)?-----(?:(?:-{0,4}[^-])*?-?[A-Za-z0-9+/]{40}(?:-{0,4}[^-])*-{5,6}END[ A-Z0-9]+-----|\s*[A-Za-z0-9+/]{3}[A-Za-z0-9+/=.\s]*-----END[ A-Z0-9]+-----|(?:\s*[A-Za-z0-9+/=]{16,})+)'
  finds:
    - "{-5}BEGIN RSA PRIVATE KEY{-5}\n{b64}\n{b64}\n{b10}==\n{-5}END RSA PRIVATE KEY{-5}"
    - "{-5}BEGIN RSA PRIVATE KEY{-5}\r\nProc-Type: 4,ENCRYPTED\r\nDEK-Info: AES-128-CBC,{h32}\r\n\r\n{b64}\r\n{-5}END RSA PRIVATE KEY{-5}"
    - '"private_key": "«{-5}BEGIN PRIVATE KEY{-5}\n{b64}\n{b20}\n{-5}END PRIVATE KEY{-5}»\n"'
    - "-«{-5}BEGIN EC PRIVATE KEY{-5}\n-{b64}\n-{b20}\n-{-5}END EC PRIVATE KEY{-5}»"
    - "{-5}BEGIN PGP PRIVATE KEY BLOCK{-5}\n\n{b64}\n={b4}\n{-5}END PGP PRIVATE KEY BLOCK{-5}"
    - "«{-5}BEGIN OPENSSH PRIVATE KEY{-5}\n{b70}\n{b70}»\n[cut]"
  ignores:
    - 'if line == "{-5}BEGIN PRIVATE KEY{-5}" or line == "{-5}END PRIVATE KEY{-5}":'
    - "{-5}BEGIN PUBLIC KEY{-5}\n{b64}\n{-5}END PUBLIC KEY{-5}"
putty_key:
  trigger: 'Private-Lines: \d'
  pattern: 'Private-Lines: \d+\s+([A-Za-z0-9+/=]{20,}(?:\s+[A-Za-z0-9+/=]{16,})*)'
  finds: ["Private-Lines: 2\n«{b64}\n{b24}»\nPrivate-MAC: {h40}"]
age_key: {pattern: 'AGE-SECRET-KEY-1[A-Z0-9]{58}', finds: ['AGE-SECRET-KEY-1{u58}']}
jwt:
  trigger: '\beyJ[\w-]{8}'
  pattern: '\beyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]{16,}'
  finds: ['eyJ{a33}.eyJ{a700}.{a43}']
  ignores: ['eyJ{a60}']

# Clouds and hosting
aws_access_key:
  pattern: '\b(?:AKIA|ASIA|ABIA|ACCA)[A-Z0-9]{16}\b'
  finds: ['AKIA{u16}', 'id=«ASIA{u16}»&x']
  ignores: ['AKIA{u30}']
aws_secret_key:
  pattern: '(?i)(?:aws_?secret_?(?:access_?)?key|secret_?access_?key)["'']?[ :=]{1,5}["'']?([a-z0-9+/]{40,})'
  finds: ['aws_secret_access_key = «{b40}»', '"SecretAccessKey": "«{b40}»"']
  ignores: ['AWS_SECRET_ACCESS_KEY=${AWS_SECRET_ACCESS_KEY}']
aws_bedrock_key: {pattern: '\bABSKQmVkcm9ja[A-Za-z0-9+/]{60,}={0,2}', finds: ['ABSKQmVkcm9ja{b100}']}
alibaba_access_key: {pattern: '\bLTAI[A-Za-z0-9]{20}\b', finds: ['LTAI{a20}']}
azure_storage_key:
  pattern: '(?:AccountKey|SharedAccessKey)=([A-Za-z0-9+/]{43,}={0,2})'
  finds: ['AccountName=a;AccountKey=«{b86}==»;']
azure_client_secret: {pattern: '\b[\w~.]{3}\dQ~[\w~.-]{31,34}', finds: ['{a3}8Q~{a34}']}
google_api_key: {pattern: '\bAIza[\w-]{35,}', finds: ['AIza{a35}']}
google_client_secret: {pattern: 'GOCSPX-[\w-]{28,}', finds: ['GOCSPX-{a28}']}
google_access_token: {pattern: '\bya29\.[\w.-]{30,}', finds: ['ya29.{a120}']}
digitalocean_token: {pattern: '\bdo[opr]_v1_[a-f0-9]{64}', finds: ['dop_v1_{h64}']}
heroku_key: {pattern: '\bHRKU-[\w-]{36,}', finds: ['HRKU-{a60}']}
fly_token: {pattern: '\b(?:fo1_[\w-]{43}|fm[12][ar]?_[A-Za-z0-9+/]{100,}={0,2})', finds: ['fo1_{a43}', 'fm2_{b200}']}
netlify_token: {pattern: '\bnf[pcoub]_[A-Za-z0-9]{36,}', finds: ['nfp_{a36}']}
supabase_key: {pattern: '\b(?:sbp_[a-f0-9]{40}|sb_secret_[\w-]{30,})', finds: ['sbp_{h40}', 'sb_secret_{a31}']}
planetscale_token: {pattern: 'pscale_(?:tkn|pw|oauth)_[\w-]{32,}', finds: ['pscale_pw_{a43}']}
databricks_token: {pattern: '\bdapi[a-f0-9]{32}\b', finds: ['dapi{h32}']}
tailscale_key: {pattern: '\btskey-[a-z]{3,8}-[A-Za-z0-9]{8,20}-[A-Za-z0-9]{20,}', finds: ['tskey-auth-{a12}-{a32}']}
terraform_token: {pattern: '\b[A-Za-z0-9]{14}\.atlasv1\.[\w-]{60,}', finds: ['{a14}.atlasv1.{a67}']}
pulumi_token: {pattern: '\bpul-[a-f0-9]{40}\b', finds: ['pul-{h40}']}

# Secret stores
vault_token: {pattern: '\bhv[sbr]\.[A-Za-z0-9][\w-]{23,}', check: random, finds: ['hvs.{a90}'], ignores: [hvs.read_secret_version_metadata]}
doppler_token: {pattern: '\bdp\.(?:pt|ct|sa|st(?:\.[\w-]{2,35})?)\.[A-Za-z0-9]{40,}', finds: ['dp.pt.{a43}', 'dp.st.dev.{a43}']}
onepassword_token: {pattern: '\bops_eyJ[\w+/-]{60,}={0,2}', finds: ['ops_eyJ{b250}']}
clawgate_token: {pattern: '\bcg[aso]_[a-f0-9]{32,}', finds: ['cga_{h64}'], ignores: ['cgh_{h32}']}

# Code hosts and registries
github_token:
  pattern: 'gh[pousr]_[A-Za-z0-9]{36,}'
  finds: ['ghp_{a36}', 'https://«ghs_{a36}»@example.com/x.git']
  ignores: ['ghp_{x36}', 'ghp_...']
github_fine_grained_token: {pattern: 'github_pat_[A-Za-z0-9]{22}\w{20,}', finds: ['github_pat_{a22}_{a59}']}
gitlab_token: {pattern: '\bgl(?:pat|dt|rt|ptt|cbt|oas|ft|soat|agent)-[\w-]{20,}(?:\.\w{2}\.\w{9})?', finds: ['glpat-{a20}']}
atlassian_token: {pattern: '\bAT[AC]TT3[\w=-]{100,}', finds: ['ATATT3{a186}']}
npm_token: {pattern: '\bnpm_[A-Za-z0-9]{36,}', finds: ['npm_{a36}'], ignores: [npm_package_dependencies_typescript_eslint_parser]}
pypi_token: {pattern: 'pypi-AgE[\w-]{50,}', finds: ['pypi-AgEIcHlwaS5vcmc{a70}']}
rubygems_key: {pattern: 'rubygems_[a-f0-9]{48}', finds: ['rubygems_{h48}']}
nuget_key: {pattern: '\boy2[a-z0-9]{43}\b', finds: ['oy2{l43}']}
docker_token: {pattern: 'dckr_[po]at_[\w-]{27,}', finds: ['dckr_pat_{a27}']}
artifactory_key: {pattern: '\bAKCp[A-Za-z0-9]{69}\b', finds: ['AKCp{a69}']}
circleci_token: {pattern: 'CCIP(?:AT|RJ)_[A-Za-z0-9]{22}_[a-f0-9]{40}', finds: ['CCIPAT_{a22}_{h40}']}
buildkite_token: {pattern: '\bbkua_[a-z0-9]{40,}', finds: ['bkua_{h40}']}
sonar_token: {pattern: '\bsq[upa]_[a-f0-9]{40}\b', finds: ['squ_{h40}']}

# Model providers
anthropic_key: {pattern: 'sk-ant-[a-z]{3,5}\d\d-[\w-]{20,}', finds: ['sk-ant-api03-{a93}AA', 'sk-ant-oat01-{a95}']}
openai_key:
  pattern: '\bsk-(?:(?:proj|svcacct|admin)-[\w-]{32,}|[A-Za-z0-9]{32,})'
  finds: ['sk-proj-{a74}_{a80}', 'sk-{a48}']
  ignores: ['task-{h40}', sk-learn-is-not-the-name-of-the-package-on-the-index, 'sk-{x48}']
openrouter_key: {pattern: 'sk-or-v1-[a-f0-9]{64}', finds: ['sk-or-v1-{h64}']}
huggingface_token: {pattern: '\b(?:hf|api_org)_[A-Za-z0-9]{34,}\b', finds: ['hf_{a34}'], ignores: [hf_hub_download]}
groq_key: {pattern: '\bgsk_[A-Za-z0-9]{48,}', finds: ['gsk_{a52}']}
xai_key: {pattern: '\bxai-[A-Za-z0-9]{70,}', finds: ['xai-{a80}']}
perplexity_key: {pattern: '\bpplx-[A-Za-z0-9]{48,}', finds: ['pplx-{a48}']}
replicate_token: {pattern: '\br8_[A-Za-z0-9]{37}\b', finds: ['r8_{a37}']}
langsmith_key: {pattern: 'lsv2_(?:pt|sk)_[a-f0-9]{32}_[a-f0-9]{10}', finds: ['lsv2_pt_{h32}_{h10}']}

# Chat and mail
slack_token: {pattern: '\b(?:xox[abeoprs]|xapp)-\d[A-Za-z0-9-]{19,}', finds: ['xoxb-{d12}-{d13}-{a24}', 'xapp-1-{u11}-{d13}-{h64}'], ignores: [xoxb-your-bot-token-goes-here]}
slack_webhook: {pattern: 'hooks\.slack\.com/(?:services|workflows|triggers)/([A-Z0-9]{8,12}/[A-Za-z0-9/]{30,})', finds: ['https://hooks.slack.com/services/«T{u8}/B{u10}/{a24}»']}
discord_webhook: {pattern: 'discord(?:app)?\.com/api/webhooks/\d{17,20}/([\w-]{60,})', finds: ['https://discord.com/api/webhooks/{d18}/«{a68}»']}
telegram_token: {pattern: '\d{8,10}:AA[\w-]{33,}', finds: ['/bot«{d10}:AA{a33}»/getMe']}
twilio_key: {pattern: '\bSK[a-f0-9]{32}\b', finds: ['SK{h32}']}
sendgrid_key: {pattern: '\bSG\.[\w-]{22}\.[\w-]{43}', finds: ['SG.{a22}.{a43}']}
mailchimp_key: {pattern: '\b[a-f0-9]{32}-us\d{1,2}\b', finds: ['{h32}-us14']}
brevo_key: {pattern: 'xkeysib-[a-f0-9]{64}-[A-Za-z0-9]{16}', finds: ['xkeysib-{h64}-{a16}']}

# Payments and shops
stripe_key: {pattern: '\b[sr]k_(?:live|test)_[A-Za-z0-9]{20,}', finds: ['sk_live_{a24}', 'rk_test_{a99}'], ignores: ['pk_live_{a24}']}
stripe_webhook_secret: {pattern: 'whsec_[A-Za-z0-9+/]{32,}', finds: ['whsec_{a32}']}
square_token: {pattern: 'sq0(?:atp|csp)-[\w-]{22,}', finds: ['sq0csp-{a43}']}
shopify_token: {pattern: 'shp(?:at|ca|pa|ss)_[a-fA-F0-9]{32}', finds: ['shpat_{h32}']}

# Work tools and monitoring
notion_token: {pattern: '\b(?:ntn_\d{11}[A-Za-z0-9]{35}|secret_[A-Za-z0-9]{43})\b', finds: ['ntn_{d11}{a35}', 'secret_{a43}']}
linear_key: {pattern: 'lin_api_[A-Za-z0-9]{40}', finds: ['lin_api_{a40}']}
airtable_token: {pattern: '\bpat[A-Za-z0-9]{14}\.[a-f0-9]{64}', finds: ['pat{a14}.{h64}']}
figma_token: {pattern: '\bfigd_[\w-]{40,}', finds: ['figd_{a40}']}
postman_key: {pattern: 'PMAK-[a-f0-9]{24}-[a-f0-9]{34}', finds: ['PMAK-{h24}-{h34}']}
grafana_token: {pattern: '\b(?:glsa_[A-Za-z0-9]{32}_[a-f0-9]{8}|glc_[A-Za-z0-9+/]{32,}={0,2})', finds: ['glsa_{a32}_{h8}']}
sentry_token: {pattern: '\bsntry(?:u_[a-f0-9]{64}|s_eyJ[\w+/=]{60,})', finds: ['sntryu_{h64}']}
new_relic_key: {pattern: '\bNRAK-[A-Z0-9]{27}', finds: ['NRAK-{u27}']}
