# Names in inline Python. An entry matches a dotted name from any of its dots on, and all below it;
# with `^`, only from the name's start. `import.M` is an import of M, and `x.item` is `x[...]`.
# Examples: programs/languages.yaml.

# All of `os` and `shutil` counts, except what is under `harmless`.
process: [os, _os, shutil, import.subprocess, subprocess, import.pty, import.ctypes, import.cffi,
          import.pexpect, import.sh, import.plumbum, import.commands, import.posix, import.psutil,
          import._posixsubprocess, import.webbrowser, import.pip, import.git, import.docker,
          import.invoke, import.distutils.spawn, create_subprocess_*, subprocess_shell,
          subprocess_exec, popen, Popen, posix_spawn*, getoutput, pipepager, symlink_to, hardlink_to,
          import.multiprocessing, pthread_kill, pidfd_send_signal, run_command, check_call]
harmless: [os.path, os.sep, os.pathsep, os.linesep, os.name, os.curdir, os.pardir, os.devnull,
           os.getcwd, os.listdir, os.scandir, os.walk, os.stat, os.lstat, os.access, os.readlink,
           os.fspath, os.fsencode, os.fsdecode, os.PathLike, os.getpid, os.getuid, os.cpu_count,
           os.uname, os.urandom, os.environ, os.getenv, os.makedirs, os.mkdir, os.chdir, os.close,
           os.fdopen, os.rename, os.replace, os.chmod, os.utime, os.R_OK, os.W_OK, os.X_OK,
           os.__file__, shutil.copy*, shutil.move, shutil.which, shutil.get_terminal_size,
           shutil.disk_usage, import.urllib.parse, import.http.cookies, import.http.HTTPStatus,
           import.importlib.metadata, import.importlib.reload, importlib.metadata, importlib.reload,
           importlib.util.find_spec, environ.get, environ.item, environ.setdefault, environ.pop,
           environ.update, sys.modules.keys, os.get_terminal_size, os.getppid, os.times,
           os.strerror, os.getlogin, os.getgid, os.geteuid]
dynamic: [^exec, ^eval, __import__, importlib, import.builtins, __builtins__, __subclasses__,
          __globals__, __folded__, sys.modules, import.runpy, import.code, import.marshal,
          import.timeit, import.pdb, import.cProfile.run, cProfile.run, pkgutil.resolve_name,
          pydoc.locate, FunctionType, unsafe_load*, UnsafeLoader, attrgetter, methodcaller, ^builtins,
          ^globals, ^breakpoint]
delete: [unlink, rmdir, rmtree, removedirs, remove_tree, send2trash]
network: [import.socket, import._socket, import.ssl, import.requests, import.httpx, import.aiohttp,
          import.urllib, import.urllib2, import.urllib3, import.http, import.httplib*,
          import.ftplib, import.smtplib, import.telnetlib, import.imaplib, import.poplib,
          import.xmlrpc, import.socketserver, import.paramiko, import.fabric, import.boto*,
          import.websocket*, import.pycurl, import.grpc, import.redis, import.pymongo,
          import.psycopg*, import.pymysql, import.kubernetes, import.google.cloud, import.azure,
          urllib.request, urlopen, urlretrieve, open_connection, create_connection, start_server,
          HTTPHandler, SocketHandler]
evaluate: [^exec, ^eval]
decode: [b64decode, b32decode, b85decode, a85decode, fromhex, unhexlify, decompress, codecs.decode,
         urlopen, requests.get]
spell: [^chr, b64decode, fromhex]
arguments: [argv]
database: [import.sqlite3, import.sqlalchemy, import.duckdb]
credentials: [import.keyring, import.netrc, import.secretstorage, import.browser_cookie3, import.spwd]
whole_environment: [environ, environb]
environment: [os.environ*, environ*, getenv]
read: [open, glob, read_*, load*, fileinput, getline*, dotenv*]
write: [write_text, write_bytes, touch, mkdir, makedirs, rename, os.replace, chmod, shutil.copy*,
        shutil.move, extractall, savefig, to_csv]
home: [Path.home, expanduser, expandvars]
