package io.github.cudamaven.core.base;

import java.util.ServiceLoader;

/** How the user's build tool writes options and commands. The caller provides it as a service. */
public interface Spelling {
  /** What messages name besides options and goals. Each prints as the build tool writes it. */
  enum Term {
    BUILD_COMMAND,
    CLEAN_COMMAND,
    OFFLINE_FLAG,
    UPDATE_FLAG,
    /** The expression for the module's folder. */
    MODULE_FOLDER,
    /** The repository that every build has by default. */
    PUBLIC_REPOSITORY,
    /** The file that has proxies and credentials. */
    SETTINGS_FILE,
    TOOLCHAINS_FILE,
    /** The name of the credentials for a mirror of NVIDIA's archives. */
    ARCHIVE_SERVER;

    @Override
    public String toString() {
      return ofCaller().term(this);
    }
  }

  /** The one in use. It is looked up when a message first needs it. */
  final class Provided {
    private static final Spelling SPELLING =
        ServiceLoader.load(Spelling.class, Spelling.class.getClassLoader()).iterator().next();

    private Provided() {}
  }

  static Spelling ofCaller() {
    return Provided.SPELLING;
  }

  /** As an option is written in a build file. */
  String element(Option option);

  /** As it is written on the command line. */
  String flag(Option option);

  String goal(String name);

  String term(Term term);
}
