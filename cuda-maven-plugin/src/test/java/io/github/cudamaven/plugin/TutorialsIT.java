package io.github.cudamaven.plugin;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.cudamaven.core.Installed;
import io.github.cudamaven.core.base.Disk;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.ResourceLock;

/**
 * Follows the tutorials. A block after a line that ends in `path`: is a file, an sh block is run,
 * and each line of a text block must be in the output.
 */
@ResourceLock("com.example:squares")
class TutorialsIT {
  private static final Pattern BLOCK =
      Pattern.compile("(?ms)(?:`([^`\\n]+)`:\\n\\n)?^```(\\w+)\\n(.*?)^```$");

  @TempDir Path folder;

  private static void follow(String page, Maven maven) {
    StringBuilder script = new StringBuilder();
    List<String> expected = new ArrayList<>();
    for (Matcher block = BLOCK.matcher(Disk.read(Maven.CHECKOUT.resolve("docs").resolve(page)));
        block.find(); ) {
      if (block.group(2).equals("sh")) {
        script.append(block.group(3));
      } else if (block.group(2).equals("text")) {
        expected.addAll(block.group(3).lines().toList());
      } else if (block.group(1) != null) {
        script.append(
            "mkdir -p $(dirname %1$s)\ncat > %1$s <<'END'\n%2$sEND\n"
                .formatted(block.group(1), block.group(3)));
      }
    }

    maven.environment.put("CUDA_PATH", Installed.toolkit("13.2").toString());
    assertThat(expected).isNotEmpty();
    assertThat(maven.shell(script.toString(), "-Dcuda.architectures=80")).contains(expected);
  }

  @Test
  void aLibraryFromAnEmptyFolderToARepository() {
    follow("tutorial.md", new Maven(folder));
  }

  @Test
  void aKernelThatJavaCalls() {
    follow("tutorial-kernels.md", new Maven(folder).withLaunch(folder.resolve("launch")));
  }
}
