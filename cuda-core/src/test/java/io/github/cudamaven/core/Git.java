package io.github.cudamaven.core;

import java.util.stream.Stream;

/** Real git, in a workspace. */
public record Git(Workspace space) {
  public void run(String... arguments) {
    Stream<String> start =
        Stream.of(
            Installed.program("git").toString(),
            "-c",
            "user.name=t",
            "-c",
            "user.email=t@example.com");
    space.exec(Stream.concat(start, Stream.of(arguments)).toArray());
  }

  public void commit() {
    run("add", "--all");
    run("commit", "--quiet", "--allow-empty", "-m", "next");
  }
}
