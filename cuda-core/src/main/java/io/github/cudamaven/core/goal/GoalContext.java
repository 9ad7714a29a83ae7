package io.github.cudamaven.core.goal;

import io.github.cudamaven.core.base.Configuration;
import io.github.cudamaven.core.base.Disk;
import io.github.cudamaven.core.base.Json;
import io.github.cudamaven.core.base.Option;
import io.github.cudamaven.core.process.Machine;
import io.github.cudamaven.core.release.Repository;

/** What a build tool hands to a goal. */
public record GoalContext(
    Configuration configuration, Machine machine, Repository repository, RunState run) {
  /** Writes a report to the file that the user named for it, if they named one. */
  void writeReport(Object report) {
    String file = configuration.optional(Option.JSON);
    if (file != null) {
      Disk.write(machine.host().path(file), Json.pretty(report));
    }
  }
}
