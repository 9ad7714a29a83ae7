package io.github.cudamaven.core.process;

import io.github.cudamaven.core.base.Disk;
import io.github.cudamaven.core.base.Hashes;
import io.github.cudamaven.core.base.Text;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/**
 * Ends the programs that a killed build has left running. Each program that works in a build folder
 * has a variable which names that folder, and passes it on to all that it starts.
 */
public final class Orphans {
  private static final String VARIABLE = "CUDA_MAVEN_FOLDER";
  private static final int POLL_MILLIS = 20;

  private Orphans() {}

  public static void mark(Map<String, String> environment, Path folder) {
    environment.put(VARIABLE, name(folder));
  }

  private static String name(Path folder) {
    return Hashes.of(List.of(folder.toString()));
  }

  /** The caller holds the folder's lock, so no such program has a build that waits for it. */
  static void end(Machine machine, Path folder) throws InterruptedException {
    String mark = VARIABLE + "=" + name(folder);
    Set<Long> ended = new TreeSet<>();
    // One may start another before it ends.
    for (List<Long> found = find(machine, mark); !found.isEmpty(); found = find(machine, mark)) {
      found.forEach(id -> ProcessHandle.of(id).ifPresent(ProcessHandle::destroyForcibly));
      if (!ended.addAll(found)) {
        break;
      }
      Thread.sleep(POLL_MILLIS);
    }
    if (!ended.isEmpty()) {
      machine
          .log()
          .info("Ended the processes that a killed build left running: " + Text.some(ended));
    }
  }

  /** Windows does not tell. There, a folder cannot be deleted while a program works in it. */
  private static List<Long> find(Machine machine, String mark) {
    if (Disk.exists(Path.of("/proc/self/environ"))) {
      return Disk.children(Path.of("/proc"), name -> Character.isDigit(name.charAt(0))).stream()
          .filter(process -> has(process, mark))
          .map(process -> Long.valueOf(Disk.name(process)))
          .toList();
    }
    return !Disk.exists(Path.of("/bin/ps"))
        ? List.of()
        : machine
            .ask(Map.of(), "/bin/ps", "-xwwE", "-o", "pid=,command=")
            .output()
            .lines()
            .filter(line -> line.contains(mark))
            .map(line -> Long.valueOf(line.strip().split(" ")[0]))
            .toList();
  }

  /** A daemon, such as sccache's, has left its working folder and serves other builds too. */
  private static boolean has(Path process, String mark) {
    try {
      return Disk.read(process.resolve("environ")).contains(mark)
          && Files.readSymbolicLink(process.resolve("cwd")).getNameCount() > 0;
    } catch (IOException | UncheckedIOException endedOrAnotherUsers) {
      return false;
    }
  }
}
