package io.github.cudamaven.plugin;

import io.github.cudamaven.core.base.Option;
import io.github.cudamaven.core.base.Spelling;

/** How the core's messages write options and commands. */
public final class MavenSpelling implements Spelling {
  /** The id of the server in settings.xml whose credentials go to a mirror of NVIDIA's archives. */
  static final String ARCHIVE_SERVER = "cuda-archives";

  @Override
  public String element(Option option) {
    return option == Option.OUTPUT_TIMESTAMP
        ? "project.build.outputTimestamp"
        : "<" + option.identifier() + ">";
  }

  @Override
  public String flag(Option option) {
    return "-D" + option.property();
  }

  @Override
  public String goal(String name) {
    return "cuda:" + name;
  }

  @Override
  public String term(Term term) {
    return switch (term) {
      case BUILD_COMMAND -> "mvn package";
      case CLEAN_COMMAND -> "mvn clean";
      case OFFLINE_FLAG -> "--offline";
      case UPDATE_FLAG -> "-U";
      case MODULE_FOLDER -> "${project.basedir}";
      case PUBLIC_REPOSITORY -> "Maven Central";
      case SETTINGS_FILE -> "settings.xml";
      case TOOLCHAINS_FILE -> "toolchains.xml";
      case ARCHIVE_SERVER -> ARCHIVE_SERVER;
    };
  }
}
