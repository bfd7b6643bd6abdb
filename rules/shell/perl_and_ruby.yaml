# Names in inline Perl and Ruby, matched as in python.yaml, inside strings and patterns too. In both
# languages `open` can start a process.
process: [system, exec, "`", qx, readpipe, spawn, fork, kill, syscall, open, open2, open3, Open3,
          sysopen, popen*, IPC, PTY, IO, POSIX, Kernel, Process, chmod, chown, symlink, link, ARGV]
dynamic: [eval, ee, eeg, gee, do, instance_eval, class_eval, send, __send__, public_send, const_get,
          method, load, escape.code]
delete: [unlink, rmdir, rmtree, remove*, rename, truncate, FileUtils, File.delete, Dir.delete]
network: [Socket, socket, TCPSocket, TCPServer, UDPSocket, Net, LWP, HTTP, URI.open]
evaluate: [eval]
decode: [decode_base64, decode64, unpack*, pack]
whole_environment: [ENV]
read: [File, Pathname]
write: [write, binwrite, File.new]
home: [Dir.home, expand_path]
