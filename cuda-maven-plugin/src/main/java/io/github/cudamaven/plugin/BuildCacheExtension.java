package io.github.cudamaven.plugin;

import io.github.cudamaven.core.base.CudaException;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.maven.execution.MavenSession;
import org.apache.maven.project.MavenProject;
import org.codehaus.plexus.PlexusContainer;
import org.codehaus.plexus.component.repository.exception.ComponentLookupException;

/**
 * Keeps modules with native code out of maven-build-cache-extension, whose key has neither what a
 * compiler read, nor the toolkit, nor our properties. A module that fails is never saved.
 */
final class BuildCacheExtension {
  private static final String PACKAGE = "org.apache.maven.buildcache.";
  private static final String ENABLED = "maven.build.cache.enabled";

  private BuildCacheExtension() {}

  /** The key of a module that depends on this one is made from this one's, so it is as blind. */
  static void refuseToBeCached(
      MavenSession session, MavenProject project, PlexusContainer container) {
    Optional<Class<?>> extension = caller(frame -> frame.getClassName().startsWith(PACKAGE));
    if (extension.isEmpty()) {
      return;
    }
    List<String> cached =
        Stream.concat(
                Stream.of(project),
                session.getProjectDependencyGraph().getDownstreamProjects(project, true).stream())
            .filter(each -> Boolean.parseBoolean(each.getProperties().getProperty(ENABLED, "true")))
            .map(each -> String.valueOf(each.getFile()))
            .toList();
    if (!cached.isEmpty() && isOn(container, extension.get().getClassLoader())) {
      throw new CudaException(
          "maven-build-cache-extension does not see what the native code of "
              + project.getArtifactId()
              + " is built from, so it would restore old jars for:",
          cached,
          "Add this line to the <properties> of each, or of their parent. Compiled objects are"
              + " still cached, by this plugin.\n  <"
              + ENABLED
              + ">false</"
              + ENABLED
              + ">");
    }
  }

  /** On a hit, the extension gives each goal its parameters, and does not run it. */
  static boolean isSkippingTheGoal() {
    return caller(frame -> frame.getMethodName().equals("executeMojo")).isEmpty();
  }

  /** It runs every goal, so it is among the callers, however it was installed. */
  private static Optional<Class<?>> caller(Predicate<StackWalker.StackFrame> wanted) {
    return StackWalker.getInstance(StackWalker.Option.RETAIN_CLASS_REFERENCE)
        .walk(frames -> frames.filter(wanted).findFirst())
        .map(StackWalker.StackFrame::getDeclaringClass);
  }

  /** A property or its own file may turn it off. A version that cannot be asked counts as on. */
  private static boolean isOn(PlexusContainer container, ClassLoader extension) {
    Thread thread = Thread.currentThread();
    ClassLoader own = thread.getContextClassLoader();
    thread.setContextClassLoader(extension);
    try {
      Class<?> type = extension.loadClass(PACKAGE + "xml.CacheConfig");
      Object state = type.getMethod("initialize").invoke(container.lookup(type));
      return !String.valueOf(state).equals("DISABLED");
    } catch (ReflectiveOperationException | ComponentLookupException e) {
      return true;
    } finally {
      thread.setContextClassLoader(own);
    }
  }
}
