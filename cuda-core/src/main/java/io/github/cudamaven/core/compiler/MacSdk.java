package io.github.cudamaven.core.compiler;

import io.github.cudamaven.core.base.Disk;
import io.github.cudamaven.core.base.Host;
import io.github.cudamaven.core.project.Target;
import io.github.cudamaven.core.toolkit.HostCompiler;
import java.nio.file.Path;
import java.util.Optional;

/**
 * Apple's headers and libraries. Apple's own clang finds them; any other is told by SDKROOT. With
 * none, a few lines stand in, which are enough for code that includes only jni.h and the compiler's
 * own headers.
 */
public final class MacSdk {
  public static final String ADVICE =
      "There is no macOS SDK here, so the C and C++ libraries cannot be used. Point the environment"
          + " variable SDKROOT at one, or build on a Mac.";

  // What compilers call by themselves.
  private static final String LIB_SYSTEM =
      """
      --- !tapi-tbd
      tbd-version: 4
      targets: [ arm64-macos, x86_64-macos ]
      install-name: /usr/lib/libSystem.B.dylib
      exports:
        - targets: [ arm64-macos, x86_64-macos ]
          symbols: [ dyld_stub_binder, _memcpy, _memmove, _memset, _memcmp, _bzero, ___bzero, _memset_pattern16,
                     ___stack_chk_fail, ___stack_chk_guard, ___chkstk_darwin, ___cxa_atexit, __tlv_bootstrap ]
      ...
      """;
  private static final String LIB_CXX =
      """
      --- !tapi-tbd
      tbd-version: 4
      targets: [ arm64-macos, x86_64-macos ]
      install-name: /usr/lib/libc++.1.dylib
      exports:
        - targets: [ arm64-macos, x86_64-macos ]
          symbols: [ __Znwm, __Znam, __ZdlPv, __ZdaPv, __ZdlPvm, ___cxa_guard_acquire, ___cxa_guard_release, ___cxa_guard_abort ]
      ...
      """;

  private MacSdk() {}

  private static boolean isMissing(Host host, HostCompiler compiler) {
    return host.variable("SDKROOT").isEmpty() && !compiler.isApples();
  }

  /** Whether a build failed for lack of one. */
  public static boolean explains(Host host, Target target, String failure) {
    return target.platform().isMac()
        && isMissing(host, target.compiler())
        && failure.matches(
            "(?s).*(' file not found|undefined symbol|undeclared identifier|not found for -).*");
  }

  /** Empty if the compiler finds it by itself. */
  static Optional<Path> folder(Host host, Target target, HostCompiler compiler) {
    if (!isMissing(host, compiler)) {
      return host.variable("SDKROOT").map(host::path);
    }
    Path folder = target.workFolder().resolve("no-sdk");
    // jni.h includes it, and uses nothing of it but NULL.
    Disk.write(folder.resolve("usr/include/stdio.h"), "#include <stddef.h>\n");
    Disk.write(folder.resolve("usr/lib/libSystem.tbd"), LIB_SYSTEM);
    Disk.write(folder.resolve("usr/lib/libc++.tbd"), LIB_CXX);
    return Optional.of(folder);
  }
}
