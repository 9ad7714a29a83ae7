package io.github.cudamaven.loader;

import io.github.cudamaven.loader.format.Platform;
import io.github.cudamaven.loader.internal.Nullable;
import io.github.cudamaven.loader.internal.Streams;
import java.io.File;
import java.io.IOException;

/** The platform whose libraries this JVM can load. */
final class HostPlatform {
  private HostPlatform() {}

  /** Null on a system that has no name here. */
  static @Nullable Platform of(NativeModule module) throws IOException {
    Platform host = Platform.find(Platform.hostName());
    if (host == null || !host.os().equals("linux")) {
      return host;
    }
    if (System.getProperty("java.runtime.name", "").contains("Android")) {
      return host.under("android");
    }
    // A system may have both C libraries, so what counts is the one that the JVM runs on.
    if (!new File("/lib/ld-musl-" + host.arch() + ".so.1").exists()
        || Streams.text(new File("/proc/self/maps")).contains("/libc.so.6")) {
      return host;
    }
    // With gcompat, musl loads many libraries that were built for glibc.
    Platform musl = host.under("linux-musl");
    return module.manifests(musl).isEmpty() && !module.manifests(host).isEmpty() ? host : musl;
  }
}
