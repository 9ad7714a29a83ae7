package tomcat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import org.apache.catalina.Context;
import org.apache.catalina.core.StandardHost;
import org.apache.catalina.startup.ExpandWar;
import org.apache.catalina.startup.Tomcat;

/** Deploys each WAR at the same path in turn, and runs its library. It opens no port. */
public final class Host {
  private Host() {}

  public static void main(String[] arguments) throws Exception {
    Path base = Files.createDirectories(Path.of("base/webapps")).toAbsolutePath().getParent();
    Tomcat tomcat = new Tomcat();
    tomcat.setBaseDir(base.toString());
    tomcat.setAddDefaultWebXmlToWebapp(false);
    ((StandardHost) tomcat.getHost()).setUnpackWARs(Boolean.getBoolean("unpack"));
    tomcat.start();
    try {
      deployEach(tomcat, base, arguments);
    } finally {
      tomcat.stop();
      tomcat.destroy();
    }
  }

  private static void deployEach(Tomcat tomcat, Path base, String[] arguments) throws Exception {
    for (String war : arguments) {
      Path deployed =
          Files.copy(
              Path.of(war), base.resolve("webapps/app.war"), StandardCopyOption.REPLACE_EXISTING);
      Context context = tomcat.addWebapp("/app", deployed.toString());
      Class<?> lib = context.getLoader().getClassLoader().loadClass("small.Lib");
      lib.getMethod("main", String[].class).invoke(null, (Object) arguments);
      tomcat.getHost().removeChild(context);
      ExpandWar.delete(base.resolve("webapps/app").toFile());
    }
  }
}
