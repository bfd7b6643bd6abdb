// The reference "everything" server listens on every interface; this keeps it on loopback.
const { Server } = require("node:net");
const listen = Server.prototype.listen;
Server.prototype.listen = function (port, ...rest) {
  return listen.call(this, port, "127.0.0.1", ...rest);
};

// The SDK expects this global, which Debian's Node 18 lacks.
globalThis.crypto ??= require("node:crypto").webcrypto;
