package io.github.cudamaven.plugin;

import static java.util.Objects.requireNonNull;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.function.Consumer;
import org.apache.maven.execution.ExecutionEvent;
import org.apache.maven.execution.ExecutionListener;
import org.apache.maven.execution.MavenExecutionRequest;
import org.apache.maven.project.MavenProject;
import org.jspecify.annotations.Nullable;

/**
 * Tells of what Maven does after a goal has ended. A plugin that is no extension learns that only
 * through the run's listener, so this stands in front of it.
 */
record RunEvents(@Nullable ExecutionListener next, Consumer<ExecutionEvent> receiver)
    implements InvocationHandler {
  static void listen(MavenExecutionRequest request, Consumer<ExecutionEvent> receiver) {
    synchronized (request) {
      request.setExecutionListener(
          (ExecutionListener)
              Proxy.newProxyInstance(
                  ExecutionListener.class.getClassLoader(),
                  new Class<?>[] {ExecutionListener.class},
                  new RunEvents(request.getExecutionListener(), receiver)));
    }
  }

  /** Returns false if nothing listens, as in an IDE that calls single goals. */
  static boolean atEndOf(MavenProject project, MavenExecutionRequest request, Runnable action) {
    if (request.getExecutionListener() == null) {
      return false;
    }
    listen(
        request,
        event -> {
          boolean moduleEnded =
              event.getType() == ExecutionEvent.Type.ProjectSucceeded
                  || event.getType() == ExecutionEvent.Type.ProjectFailed;
          if (event.getType() == ExecutionEvent.Type.SessionEnded
              || (moduleEnded && project.equals(event.getProject()))) {
            action.run();
          }
        });
    return true;
  }

  @Override
  public @Nullable Object invoke(Object proxy, Method method, Object[] arguments) throws Throwable {
    if (method.getDeclaringClass() == Object.class) {
      return method.invoke(this, arguments);
    }
    receiver.accept((ExecutionEvent) arguments[0]);
    try {
      return next == null ? null : method.invoke(next, arguments);
    } catch (InvocationTargetException e) {
      throw requireNonNull(e.getCause());
    }
  }
}
