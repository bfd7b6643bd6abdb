# Processes, services, accounts, disks, system packages and stores of secrets.

ps: {type: filesystem_read, words: {"e|eww|auxe*|axe*|auxww*e": secret_read}, flags: {-o|-p|-u|-C: text, -E: secret_read}}
pgrep|pidof|lsof: {type: filesystem_read, operands: text, prints: word}
top|htop|pstree|free|uptime|w|who|last|vmstat|iostat|lscpu|lsblk|lsusb|lspci|lsmod|netstat|vm_stat|system_profiler: filesystem_read
nvidia-smi: {type: filesystem_read, style: go, flags: {-r|-gpu-reset|-pm|-pl|-ac|-c|-e|-lgc: system_change, -f: write}}
dmesg: {type: filesystem_read, flags: {-c|-C|-D|-n|--clear|--read-clear: system_change}}
ss|journalctl: {type: filesystem_read, flags: {-K|--kill|--vacuum-*|--rotate: system_change}}
getent: {type: filesystem_read, words: {shadow|gshadow: secret_read, "*hosts*": network_outbound}}
ip|ifconfig|route: {type: filesystem_read, words: {a|addr|address|r|route|link|show|list|eth*|en*|lo: usual, "*": system_change}}
sysctl: {type: filesystem_read, words: {"*=*": system_change}, flags: {-w|-p|--system|--load: system_change}}
kill: {type: process_signal, flags: {-l: filesystem_read}}
pkill|killall|killall5|fuser|renice|skill: {type: process_signal, words: {"*clawgate*": guard_tampering}}

systemctl|service|launchctl|rc-service|supervisorctl|pm2:
  {type: system_change, words: {"*clawgate*": guard_tampering}, flags: {--user|--no-pager|--now|-q: switch}}
systemctl|launchctl|supervisorctl|pm2 status|show|cat|list*|is-*: filesystem_read
crontab: {type: system_change, flags: {-l: filesystem_read, -r|-e: system_change}}
at|batch|systemd-run|shutdown|reboot|halt|poweroff|init|telinit|timedatectl|hostnamectl|update-alternatives|ldconfig|defaults|csrutil|spctl|networksetup:
  system_change
mount|umount|swapon|swapoff|losetup|insmod|rmmod|modprobe|mknod|iptables*|ip6tables*|nft|ufw|firewall-cmd|pfctl|setenforce|auditctl:
  system_change
useradd|userdel|usermod|adduser|deluser|groupadd|groupdel|gpasswd|passwd|chpasswd|chsh|dscl: system_change
mkfs*|mke2fs|mkswap|wipefs|blkdiscard|fdisk|sfdisk|sgdisk|gdisk|parted|cryptsetup|lvremove|vgremove|diskutil|zpool:
  {type: system_change, operands: write, flags: {-l|--list: {operands: list}}}

apt|apt-get|aptitude|dnf|yum|zypper|apk|pacman|brew|port|snap|flatpak:
  {type: system_change, flags: {-y|-q|--yes|--no-cache: switch, -o: {value: text, type: unknown}}}
apt|dnf|yum|apk|brew|snap list|search|show|info|policy|deps|outdated: filesystem_read
apt-cache|dpkg-query: filesystem_read
brew shellenv: {type: filesystem_read, prints: nothing}
dpkg|rpm:
  type: system_change
  flags: {-l|-L|-s|-S|-q|--list|--print-architecture: filesystem_read, -r|-P|-e|-U|--install|--pipe|--eval|--pre-invoke: system_change}
tmux ls|list-*|capture-pane|has-session: {type: filesystem_read, words: {"*;*|*#(*": unknown}, flags: {-t|-S|-E: text}}
tmux kill-*: process_signal
ssh-keygen: {type: secret_read, flags: {-l: filesystem_read, -f: read}}

security|secret-tool|pass|gopass|op|bw|vault|keyring|doppler|sops|keyctl: {type: secret_read, prints: environment}
gpg|gpg2:
  type: unknown
  operands: read
  flags:
    --verify|-k|--list-keys|--fingerprint: filesystem_read
    --export-secret-*: {type: secret_read, prints: environment}
    -d|--decrypt: {type: secret_read, prints: decoded}
    -o|--output: write

# An editor can change any file that it is given, and run commands.
vi|vim|nvim|nano|emacs|ed|ex: {type: unknown, operands: edit}

examples:
  filesystem_read: [ps aux | grep node, lsof -i :3000, systemctl status nginx, crontab -l, ip addr, dpkg -l]
  process_signal: [kill -9 123, pkill -f server, kill $(lsof -ti :3000)]
  system_change: [apt-get install -y jq, systemctl restart nginx, crontab jobs, sysctl -w a=1, reboot]
  filesystem_write+wipe: [mkfs.ext4 /dev/sdb1]
  secret_read: [security find-generic-password -w, gpg --export-secret-keys]
  guard_tampering: [pkill -9 clawgate, vim ~/.claude/settings.json]
