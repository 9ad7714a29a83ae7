package io.github.cudamaven.core.launcher;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.github.cudamaven.core.base.Disk;
import io.github.cudamaven.core.base.Log;
import io.github.cudamaven.core.base.Option;
import io.github.cudamaven.core.base.Spelling;
import io.github.cudamaven.core.compiler.SourceGroup;
import io.github.cudamaven.core.inputs.OptionWords;
import io.github.cudamaven.core.project.Target;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.Pattern;

/**
 * Tells whether an object depends on where the checkout is, as CMake gives compilers absolute
 * paths. Such an object gets one more input, a file that holds that path, and so serves no other
 * checkout.
 */
final class PathUse {
  // With these, the path may be in an object without showing in its bytes.
  private static final String OPAQUE = SourceGroup.RECORDS_FOLDER + "|-flto.*|-dlto|.*\\blto_\\d.*";
  private static final String OUTPUT = ".*\\.(o|obj|gch|pch|ptx|cubin|fatbin|optixir)";
  private static final int MAX_SOURCE = 32 << 20;

  private final Target target;
  private final String checkout;
  private final Path place;
  private final AtomicInteger unmapped = new AtomicInteger();

  PathUse(Target target) {
    this.target = target;
    checkout = Disk.portable(target.project().folders().root());
    place = Disk.write(target.workFolder().resolve("checkout.txt"), checkout);
  }

  /** {@code scratch} has the object and its preprocessed sources. */
  List<String> inputs(OptionWords options, Path scratch, boolean nvcc) {
    boolean mapped =
        options.anyMatches("-f(file|macro)-prefix-map=" + Pattern.quote(checkout) + "/?=.*");
    List<Path> sources = Disk.children(scratch, name -> name.endsWith(".ii"));
    boolean named = sources.stream().anyMatch(source -> namesThePath(source, nvcc || !mapped));
    if (named && !mapped) {
      unmapped.incrementAndGet();
    }
    boolean shared =
        !named
            && !sources.isEmpty()
            && !options.anyMatches(OPAQUE)
            && Disk.children(scratch, name -> name.matches(OUTPUT)).stream()
                .noneMatch(file -> Disk.holds(file, checkout));
    return shared ? List.of() : List.of(place.toString());
  }

  /** Line markers do not count. The compiler itself answers the builtins. */
  private boolean namesThePath(Path source, boolean builtins) {
    if (Disk.size(source) > MAX_SOURCE) {
      return true;
    }
    String text = new String(Disk.bytes(source), ISO_8859_1);
    String path = new String(checkout.getBytes(UTF_8), ISO_8859_1);
    for (int at = text.indexOf(path); at >= 0; at = text.indexOf(path, at + 1)) {
      if (!text.startsWith("# ", text.lastIndexOf('\n', at) + 1)) {
        return true;
      }
    }
    return builtins
        && (text.contains("__builtin_FILE") || text.contains("__builtin_source_location"));
  }

  /** It is not the default, as code may count on the length or the place that __FILE__ gives. */
  void suggestPrefixMap(Log log) {
    if (unmapped.get() > 1 && target.options().buildType() == Target.BuildType.RELEASE) {
      String up = target.project().argument(target.project().folders().root());
      log.info(
          String.format(
              "%d objects may use __FILE__, so other checkouts cannot reuse them. To share"
                  + " them, add -ffile-prefix-map=%s%s=. to %s.",
              unmapped.get(),
              Spelling.Term.MODULE_FOLDER,
              up.equals(".") ? "" : "/" + up,
              Option.COMPILER_OPTIONS));
    }
  }
}
