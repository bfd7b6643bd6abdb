# Names in inline JavaScript and TypeScript, matched as in python.yaml, inside strings too.
process: [child_process, execa, shelljs, zx, worker_threads, execSync, execFile*, spawn, spawnSync,
          process.kill, process.binding, process._*, process.dlopen, process.execve, Deno.run,
          Deno.Command, Bun, symlink*]
harmless: [process.env.NODE*, process.env.PATH, process.env.HOME, process.env.CI, process.env.PORT]
dynamic: [^eval, ^Function, constructor, require.computed, import.computed, escape.code, ^vm,
          createRequire, mainModule, _load, process.item, global.item, globalThis.item, fs.item,
          fromCharCode, item.call, getBuiltinModule, Reflect.get]
delete: [rm, rmSync, rmdir*, unlink*, rimraf, removeSync, emptyDir*, Deno.remove*]
network: [fetch, ^http, ^https, http2, ^net, tls, dgram, dns, axios, undici, WebSocket,
          XMLHttpRequest, Deno.connect, Deno.serve]
evaluate: [^eval, ^Function]
decode: [atob, base64, fromCharCode, fetch]
spell: [atob, base64, hex]
arguments: [argv*]
whole_environment: [process.env, Deno.env.toObject]
environment: [env]
read: [readFile*, readTextFile*, createReadStream, open*, require*]
write: [writeFile*, writeTextFile*, appendFile*, createWriteStream, copyFile*, cp, cpSync, rename*,
        mkdir*, chmod*, truncate*]
home: [homedir, HOME]
