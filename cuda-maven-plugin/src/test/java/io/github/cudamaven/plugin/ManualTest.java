package io.github.cudamaven.plugin;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.cudamaven.core.audit.Rule;
import io.github.cudamaven.core.base.Disk;
import java.nio.file.Path;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

/** Checks the manual against the plugin descriptor and the rules. */
class ManualTest {
  private static String page(String name) {
    return Disk.read(Path.of("../docs", name));
  }

  @Test
  void theReferenceHasEveryParameterWithItsPropertyAndDefaultAndNoOther() throws Exception {
    PluginDescriptor plugin = new PluginDescriptor();
    Map<String, String> rows =
        Pattern.compile("(?m)^\\| `(\\w+)` \\|.*\\|.*\\|.*\\|$")
            .matcher(page("goals.md").split("## Parameters")[1])
            .results()
            .collect(Collectors.toMap(row -> row.group(1), MatchResult::group, String::concat));
    plugin
        .phases
        .keySet()
        .forEach(goal -> assertThat(page("goals.md")).contains("| `" + goal + "` |"));
    Set<String> names = new TreeSet<>();
    for (PluginDescriptor.Entry parameter : plugin.parameters) {
      names.add(parameter.name());
      assertThat(parameter.description()).as(parameter.name()).isNotBlank();
      assertThat(rows.get(parameter.name()))
          .as(parameter.name())
          .contains(parameter.property(), parameter.byDefault());
    }
    assertThat(rows.keySet()).containsExactlyInAnyOrderElementsOf(names);
  }

  @Test
  void everyRuleHasItsFix() {
    assertThat(Rule.values()).allMatch(rule -> page("rules.md").contains("| `" + rule + "` |"));
  }
}
