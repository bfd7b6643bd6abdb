# @playwright/mcp. A click can follow any link on the page, which Clawgate does not see: run the
# browser in `clawgate run` if that matters.
mcp:
  playwright_browser_*: prompt
  playwright_browser_snapshot: allow
  playwright_browser_find: allow
  playwright_browser_console_messages: allow
  playwright_browser_network_request*: allow
  playwright_browser_take_screenshot: allow
  playwright_browser_wait_for: allow
  playwright_browser_hover: allow
  playwright_browser_resize: allow
  playwright_browser_navigate_back: allow
  playwright_browser_close: allow
  playwright_browser_navigate: {tier: vouched, destinations: [url]}
  playwright_browser_click: {tier: vouched, destinations: []}
  playwright_browser_select_option: {tier: vouched, destinations: []}
  playwright_browser_type: {tier: vouched, destinations: []}
  playwright_browser_fill_form: {tier: vouched, destinations: []}
  playwright_browser_file_upload: {tier: vouched, destinations: [paths]}
  playwright_browser_run_code*: deny
