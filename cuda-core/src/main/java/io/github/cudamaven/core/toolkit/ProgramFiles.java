package io.github.cudamaven.core.toolkit;

import io.github.cudamaven.core.base.Disk;
import io.github.cudamaven.core.base.Hashes;
import io.github.cudamaven.core.process.Machine;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;

/**
 * Identifies a compiler by all the programs that it runs, and by the shared libraries that they
 * load.
 */
final class ProgramFiles {
  private static final int MAX_READ = 4 << 20;
  private static final Path LDD = Path.of("/usr/bin/ldd");

  private ProgramFiles() {}

  /**
   * Adds the files to {@code witnesses}. The hash is the same on each machine that has these tools.
   */
  static String identity(Machine machine, List<Path> programs, List<Path> witnesses) {
    List<Path> files = new ArrayList<>(programs.stream().filter(Disk::isFile).toList());
    if (!machine.host().isWindows() && Disk.exists(LDD) && !files.isEmpty()) {
      String[] names = files.stream().map(Path::toString).toArray(String[]::new);
      Pattern.compile("=> (/.*) \\(0x")
          .matcher(SealedEnvironment.ask(machine, LDD, names).output())
          .results()
          .map(match -> Path.of(match.group(1)))
          .distinct()
          .forEach(files::add);
    }
    witnesses.addAll(programs);
    witnesses.addAll(files);
    return Hashes.of(files.stream().map(ProgramFiles::hash).toList());
  }

  /** Small enough to be a script, which may run another program each time. */
  static boolean isScript(Path file) {
    return Disk.size(file) < 1 << 16;
  }

  /** The start of a large program has its build id, and the addresses of all its parts. */
  private static String hash(Path file) {
    try (InputStream input = Disk.open(file)) {
      return Disk.size(file) + Hashes.of(input.readNBytes(MAX_READ));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
