package io.github.cudamaven.core.toolkit;

import io.github.cudamaven.core.base.Host;
import io.github.cudamaven.core.base.Option;
import io.github.cudamaven.core.base.Spelling;
import io.github.cudamaven.loader.nvidia.ToolkitLayout;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** The toolkits that options, environment variables and PATH point at. */
record NamedToolkits(Host host, ToolkitSearch search) implements ToolkitSource {
  @Override
  public List<Candidate> candidates() {
    List<Candidate> all = new ArrayList<>();
    for (String folder : search.toolkits()) {
      all.add(new Candidate(Option.TOOLKITS.property(), host.path(folder), true));
    }
    for (String folder : search.toolchains()) {
      all.add(new Candidate(Spelling.Term.TOOLCHAINS_FILE.toString(), host.path(folder), true));
    }
    List<String> variables = new ArrayList<>(ToolkitLayout.VARIABLES);
    variables.add("CUDACXX");
    host.environment().keySet().stream()
        .filter(name -> name.toUpperCase(Locale.ROOT).startsWith("CUDA_PATH_V"))
        .sorted(Candidate.newestFirst())
        .forEach(variables::add);
    for (String name : variables) {
      host.variable(name)
          .map(value -> host.which(value).orElseGet(() -> host.path(value)))
          .ifPresent(place -> all.add(new Candidate(name, place, true)));
    }
    host.variable(ToolkitLayout.CONDA)
        .ifPresent(value -> all.add(new Candidate(ToolkitLayout.CONDA, host.path(value), false)));
    for (Path folder : host.searchPath()) {
      all.add(new Candidate("PATH", folder.resolve(host.executable("nvcc")), false));
    }
    return all;
  }
}
