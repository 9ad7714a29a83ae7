package io.github.cudamaven.plugin;

import io.github.cudamaven.core.base.CudaException;
import io.github.cudamaven.core.base.Disk;
import io.github.cudamaven.core.base.Host;
import io.github.cudamaven.core.base.Json;
import io.github.cudamaven.core.base.Log;
import io.github.cudamaven.core.base.UserInput;
import java.io.UncheckedIOException;
import java.nio.file.InvalidPathException;
import java.util.concurrent.CancellationException;
import java.util.function.Consumer;
import org.apache.maven.execution.MavenSession;
import org.apache.maven.plugin.AbstractMojo;
import org.apache.maven.plugin.MojoFailureException;
import org.apache.maven.plugins.annotations.Parameter;
import org.apache.maven.project.MavenProject;
import org.jspecify.annotations.Nullable;

/** What every goal shares: skipping, the log, and errors without a stack trace. */
abstract class CudaMojo extends AbstractMojo {
  /** Does nothing at all. */
  @Parameter(property = "cuda.skip", defaultValue = "false")
  private boolean skip;

  @Parameter(defaultValue = "${session}", readonly = true, required = true)
  MavenSession session;

  @Parameter(defaultValue = "${project}", readonly = true, required = true)
  MavenProject project;

  abstract void run();

  @Override
  public final void execute() throws MojoFailureException {
    if (skip) {
      getLog().info("Skipped, as cuda.skip is set");
      return;
    }
    try {
      run();
    } catch (CudaException e) {
      getLog().debug(e);
      throw new MojoFailureException(e.getMessage());
    } catch (UncheckedIOException e) {
      getLog().debug(e);
      throw new MojoFailureException(
          "A file could not be read or written: "
              + e.getMessage()
              + ". Check the free space and the permissions there.");
    } catch (InvalidPathException e) {
      throw new MojoFailureException(
          "Java cannot use the path "
              + e.getInput()
              + ": "
              + e.getReason()
              + ". For letters beyond ASCII, run Maven in a UTF-8 locale, such as LC_ALL=C.UTF-8.");
    } catch (CancellationException e) {
      throw new MojoFailureException("The build was interrupted.");
    }
  }

  final Log log() {
    return this::write;
  }

  private synchronized void write(Log.Level level, String message) {
    Consumer<CharSequence> sink =
        switch (level) {
          case DEBUG -> getLog()::debug;
          case INFO -> getLog()::info;
          case WARN -> getLog()::warn;
        };
    message.lines().forEach(sink);
  }

  /** Writes a report to the file that {@code cuda.json} names, if it names one. */
  static void writeJson(@Nullable String file, Object report) {
    String name = UserInput.optional(file);
    if (name != null) {
      Disk.write(Host.current().path(name), Json.pretty(report));
    }
  }
}
