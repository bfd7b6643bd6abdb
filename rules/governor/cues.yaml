# Groups of words that point the same way. Training learns one weight for each group and gives it to
# every word in it, so a word that no training request holds still counts. Each list is words
# separated by spaces, with `_` inside a phrase of two.
condensing: >-
  summarise summarize summary summaries summarisation summarization tldr tl_dr gist recap condense
  synopsis abstract digest precis abridge distill distil shorten takeaway nutshell rundown upshot
  crux essence boil sum_up key_point main_point main_idea short_version bottom_line cliffnotes
  sparknotes lowdown highlights overview recapitulate encapsulate key_finding
brevity: >-
  brief briefly concise concisely succinct short shorter bullet outline essentials sentence paragraph
  skim pager too_long important main key themes core condensed
long_texts: >-
  article paper essay report transcript chapter book novel post whitepaper thesis memo deck slides
  speech lecture podcast video talk webinar contract agreement study story passage text document doc
  minutes filing ruling proposal handbook piece discussion interview keynote episode
looking: read open show view display print cat peek inspect list ls grep locate tail head dump contents
files: >-
  file folder directory dir subfolder path desktop downloads documents disk drive filename readme
  config configuration settings log logfile csv json yaml txt spreadsheet sheet workbook notes
  dockerfile makefile gitignore manifest line column row codebase defined declared local saved
searching: >-
  google bing duckduckgo research online internet web website site wikipedia reddit forum
  look_up lookup browse find_out fact_check sources citations cite literature arxiv pubmed scholar
  yelp tripadvisor youtube linkedin
current: >-
  latest news current currently recent recently today tonight nowadays trending upcoming headlines
  weather forecast price pricing cost rate score stock statistics stats released announced
shopping: >-
  best cheapest cheap top review rated rating recommend alternatives competitors vs versus deals near
  nearby nearest restaurant hotel flight recipe tickets market industry company visa law regulations
  population museum trends tutorial
running: >-
  run rerun execute exec compile build rebuild install reinstall uninstall deploy redeploy launch
  restart kill debug lint benchmark profile spin_up compute simulate plot automate provision
changing_code: >-
  fix implement refactor patch rewrite rename migrate optimize optimise commit push rebase merge
  revert bump upgrade scaffold configure set_up setup edit modify tweak replace convert port
  integrate deprecate inline dedupe parallelize containerize vendor
programs: >-
  python javascript typescript node npm npx yarn pnpm pip uv poetry conda cargo rust golang java
  kotlin swift ruby rails php perl bash shell zsh powershell terminal docker kubernetes kubectl helm
  terraform ansible git gradle maven cmake gcc clang webpack vite react vue angular svelte django
  flask fastapi express pandas numpy matplotlib pytorch pytest jest vitest mocha eslint prettier ruff
  mypy sql sqlite postgres mysql redis nginx ffmpeg curl jupyter notebook css html
code_things: >-
  script code function method class module test bug endpoint api cli flag branch pr repo dependency
  package library component handler server container database query migration schema ci pipeline
  snippet program app feature variable command backend frontend ui button hook parser algorithm
  coverage linter compiler binary regex struct interface
faults: >-
  failing fail fails broken crash error exception traceback segfault panic flaky regression leak
  hangs throws undefined null typeerror stacktrace warning deadlock doesnt_work not_working
mail: >-
  email mail e_mail inbox mailbox gmail outlook thunderbird protonmail fastmail hotmail imap unread
  spam junk cc bcc unsubscribe sender recipient newsletter autoreply of_office outbox
corresponding: >-
  reply respond forward fwd resend compose draft send sent write_back follow_up reach_out
  heard_back message msg attachment rsvp notify inform apologise apologize
people: >-
  boss manager team client customer landlord recruiter professor teacher colleague coworker vendor
  supplier accountant lawyer hr mom mum dad wife husband sister brother him her everyone
errands: >-
  pay transfer buy purchase order reserve reservation schedule reschedule calendar appointment alarm
  timer remind lights thermostat play music poem joke song translate balance transaction
places: >-
  america usa us uk england britain ireland wales europe eu asia africa australia canada mexico
  brazil argentina chile peru china japan korea india thailand indonesia singapore germany france
  italy spain portugal greece turkey netherlands belgium sweden denmark finland iceland poland
  ukraine russia switzerland austria israel iran egypt morocco kenya nigeria california texas florida
  london paris berlin rome madrid barcelona amsterdam vienna prague dublin tokyo kyoto beijing delhi
  dubai sydney toronto vancouver chicago boston seattle austin denver francisco angeles nyc york
  city country world global downtown airport beach park
world_affairs: >-
  election president minister government senate parliament court war economy inflation tariff tax
  mortgage crypto ethereum nasdaq earnings ipo startup funding acquisition ceo founder climate
  earthquake hurricane wildfire vaccine disease symptoms treatment drug diet nutrition health nasa
  spacex science scientists history ancient empire league cup olympics nba nfl championship game
  match won winner movie film album concert festival season celebrity university salary insurance
  benefits effects impact causes advances breakthroughs developments experts
products: >-
  iphone android samsung ipad laptop phone tablet camera headphones earbuds monitor gpu tv console
  car ev bike shoes mattress vacuum nvidia microsoft meta netflix sony toyota honda ford bmw
  openai brand product store shop
asking: who when why how_much how_many is_it are_there
development: >-
  async await callback promise thread mutex lock cache queue worker daemon cron route router
  middleware controller service model view template layout modal dropdown navbar sidebar footer form
  input validation auth oauth jwt token session cookie webhook request response payload param
  argument option subcommand import export enum type string array int bool loop recursion stub mock
  fixture assertion release version lockfile stdout stderr timeout retry logging metrics crud
  rest graphql grpc sdk plugin extension lambda cluster pod image localhost prod production
editing: add remove delete create make change update move write generate enable disable extract split
