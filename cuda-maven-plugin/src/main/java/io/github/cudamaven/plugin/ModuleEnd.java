package io.github.cudamaven.plugin;

import static java.util.Objects.requireNonNull;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import org.apache.maven.execution.ExecutionEvent;
import org.apache.maven.execution.ExecutionListener;
import org.apache.maven.execution.MavenExecutionRequest;
import org.apache.maven.execution.MavenSession;
import org.apache.maven.project.MavenProject;
import org.jspecify.annotations.Nullable;

/**
 * Runs an action when Maven has finished with a module, however it ends. A plugin that is no
 * extension is told of that only through the run's listener, so this stands in front of it.
 */
record ModuleEnd(ExecutionListener next, String module, Runnable action)
    implements InvocationHandler {
  /** Returns false if nothing listens, as in an IDE that calls single goals. */
  static boolean await(MavenSession session, MavenProject project, Runnable action) {
    MavenExecutionRequest request = session.getRequest();
    synchronized (request) {
      ExecutionListener next = request.getExecutionListener();
      if (next != null) {
        request.setExecutionListener(
            (ExecutionListener)
                Proxy.newProxyInstance(
                    ExecutionListener.class.getClassLoader(),
                    new Class<?>[] {ExecutionListener.class},
                    new ModuleEnd(next, project.getId(), action)));
      }
      return next != null;
    }
  }

  @Override
  public @Nullable Object invoke(Object proxy, Method method, Object[] arguments) throws Throwable {
    String name = method.getName();
    if (arguments != null
        && arguments[0] instanceof ExecutionEvent event
        && (name.equals("sessionEnded")
            || (name.matches("project(Succeeded|Failed)")
                && event.getProject().getId().equals(module)))) {
      action.run();
    }
    try {
      return method.invoke(next, arguments);
    } catch (InvocationTargetException e) {
      throw requireNonNull(e.getCause());
    }
  }
}
