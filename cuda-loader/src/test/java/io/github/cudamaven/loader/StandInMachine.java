package io.github.cudamaven.loader;

import io.github.cudamaven.loader.nvidia.DriverSearch;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;

/** A machine's files under a folder, with a script in place of nvidia-smi. */
final class StandInMachine {
  final Path root;
  final Map<String, String> environment = new HashMap<>();

  StandInMachine(Path root) {
    this.root = root;
    environment.put("PATH", root.resolve("bin").toString());
  }

  Path write(String path, String text) throws IOException {
    return Tools.write(root.resolve(path), text);
  }

  StandInMachine nvidiaSmi(String folder, String script) throws IOException {
    Tools.script(root.resolve(folder).resolve("nvidia-smi"), script);
    return this;
  }

  StandInMachine answering(String answer) throws IOException {
    return nvidiaSmi("bin", "echo '" + answer + "'");
  }

  DriverSearch search() {
    return DriverSearch.of(root.toFile(), environment);
  }
}
