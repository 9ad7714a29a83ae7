package boot;

import org.springframework.boot.SpringApplication;
import small.Lib;

/** Runs the library from inside a Spring Boot jar, on an interrupted thread. */
public final class Host {
  private Host() {}

  public static void main(String[] arguments) {
    SpringApplication.run(Object.class, arguments).close();
    Thread.currentThread().interrupt();
    Lib.main(arguments);
  }
}
