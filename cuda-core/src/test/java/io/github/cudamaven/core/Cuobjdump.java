package io.github.cudamaven.core;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.cudamaven.core.binary.BinaryReader;
import io.github.cudamaven.core.binary.Fatbin;
import io.github.cudamaven.core.process.Command;
import io.github.cudamaven.core.process.LocalProcessRunner;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Compares our reading of a library with NVIDIA's, fatbin by fatbin. */
public final class Cuobjdump {
  private Cuobjdump() {}

  /**
   * cuobjdump lists each entry of the registered fatbins in order, with nothing between two
   * fatbins. So each of ours must match the next entries in its list. Returns how many fatbins
   * there are.
   */
  public static int assertAgrees(Path library) {
    List<String> command =
        List.of(Installed.toolkit("13.2").resolve("bin/cuobjdump").toString(), library.toString());
    String dump =
        new LocalProcessRunner()
            .run(new Command(command, library.getParent(), System.getenv()))
            .output();
    Deque<String> entries = new ArrayDeque<>();
    Pattern.compile("Fatbin (elf|ptx) code:\\s+=+\\s+arch = sm_(\\w+)")
        .matcher(dump)
        .results()
        .forEach(
            match ->
                entries.add((match.group(1).equals("ptx") ? "compute_" : "sm_") + match.group(2)));
    List<Fatbin> registered =
        BinaryReader.read(library, "").code().all().stream()
            .filter(fatbin -> fatbin.role() == Fatbin.Role.REGISTERED)
            .toList();
    for (Fatbin fatbin : registered) {
      List<String> theirs =
          Stream.generate(entries::poll).limit(fatbin.architectures().size()).toList();
      assertThat(fatbin.architectures())
          .as("at offset " + fatbin.offset())
          .map(Object::toString)
          .containsExactlyInAnyOrderElementsOf(theirs);
    }
    assertThat(entries).isEmpty();
    return registered.size();
  }
}
