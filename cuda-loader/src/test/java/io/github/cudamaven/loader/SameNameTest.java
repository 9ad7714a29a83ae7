package io.github.cudamaven.loader;

import static io.github.cudamaven.loader.Application.JNI;
import static io.github.cudamaven.loader.Application.LIB;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Libraries of one name in one JVM: each project runs its own code. */
class SameNameTest {
  private static final String CALLS_ID = "int id(void);" + JNI.formatted("id()");

  @TempDir Path folder;

  private static String returning(int id) {
    return "int id(void) { return " + id + "; }";
  }

  private Application project(int id) throws IOException {
    return project(id, "a");
  }

  /** x returns what core does. */
  private Application project(int id, String artifactId) throws IOException {
    Application app = new Application(folder.resolve("p" + id), artifactId, LIB);
    Path core = app.compile("libcore.so", returning(id));
    app.cpuJar().internal(core).library(app.compile("libx.so", CALLS_ID, core)).write();
    return app;
  }

  private static void assertEachRunsItsOwn(Application one, Application two) throws IOException {
    for (int run = 0; run < 2; run++) {
      assertThat(
              one.sideBySide(one.classPath(), two.classPath(), one.classPath(), two.classPath())
                  .lines())
          .containsExactly("cpu 1", "cpu 2", "cpu 1", "cpu 2");
    }
    assertThat(one.sideBySide(two.classPath(), one.classPath()).lines())
        .containsExactly("cpu 2", "cpu 1");
  }

  @ParameterizedTest
  @ValueSource(strings = {"a", "another-project"})
  void twoVersionsOrTwoProjects(String artifactId) throws IOException {
    assertEachRunsItsOwn(project(1), project(2, artifactId));
  }

  @Test
  void librariesInAPublishedLayout() throws IOException {
    Application one = project(1);
    Application two = project(2);
    for (Application app : List.of(one, two)) {
      NativesJar jar = app.cpuJar();
      jar.filesFolder = "lib/";
      jar.library(app.root.resolve("libcore.so")).library(app.root.resolve("libx.so")).write();
    }
    assertEachRunsItsOwn(one, two);
    assertThat(one.sideBySide(two.root.resolve("libcore.so"), one.classPath()))
        .as("after another project's own loader")
        .isEqualTo("cpu 1");
  }

  @Test
  void aLibraryThatAnotherLoaderLoadsLaterDoesNotBindToOurs() throws IOException {
    Application ours = project(1);
    Application theirs = project(2);
    assertThat(theirs.sideBySide(ours.classPath(), theirs.root.resolve("libx.so"), "value").lines())
        .containsExactly("cpu 1", "2");
  }

  private Application bundling(int id, String name, String soname) throws IOException {
    Application app = new Application(folder.resolve("p" + id));
    Path third = app.compile(name, returning(id), "-Wl,--default-symver");
    Path x = app.compile("libx.so", CALLS_ID, third, "-Wl,-soname," + soname);
    app.cpuJar().library(x).bundled(third).write();
    return app;
  }

  @Test
  void bundledLibrariesWithSymbolVersions() throws IOException {
    assertEachRunsItsOwn(
        bundling(1, "libthird.so.3", "libx.so"), bundling(2, "libthird.so.3", "libx.so"));
  }

  @Test
  void whereANameCannotBeChangedTheLoadIsRefused() throws IOException {
    Application one = bundling(1, "libthird.so", "libx.so");
    // The linker stores the needed name as the end of this one.
    Application two = bundling(2, "libthird.so", "my-libthird.so");
    assertThat(two.runJava(LIB)).isEqualTo("cpu 2");
    assertThat(one.sideBySide(one.classPath(), two.classPath()))
        .contains("cpu 1", "this JVM has another library named libthird.so")
        .containsOnlyOnce("cpu 1");
  }

  @ParameterizedTest
  @ValueSource(strings = {"lib%s.so", "lib%s-%d.so"})
  void staticsOfInlineFunctionsAreSharedWithinAProjectAndNotBeyond(String fileName)
      throws IOException {
    List<Application> apps = new ArrayList<>();
    for (int id = 1; id <= 2; id++) {
      String counter =
          "inline int& counter() { static int count = " + id * 100 + "; return count; }\n";
      Application app = new Application(folder.resolve("p" + id));
      Path base =
          app.compileCxx(fileName.formatted("base", id), counter + "void bump() { counter()++; }");
      Path core =
          app.compileCxx(
              fileName.formatted("core", id),
              counter + "void bump(); extern \"C\" int id() { bump(); return counter(); }",
              base);
      Path x = app.compile(fileName.formatted("x", id), CALLS_ID, core);
      app.cpuJar().internal(base).internal(core).library(x).write();
      apps.add(app);
    }
    Application one = apps.get(0);
    assertThat(one.sideBySide(one.classPath(), apps.get(1).classPath(), one.classPath()).lines())
        .containsExactly("cpu 101", "cpu 201", "cpu 101");
  }

  @Test
  void aModuleStillBindsToTheLibraryThatAnotherProvides() throws IOException {
    Application provider = project(1);
    Application user = new Application(folder.resolve("user"), "user", "programs.User");
    NativesJar jar = user.cpuJar();
    jar.manifest.put("providedLibraries", "core");
    jar.library(
            user.compile(
                "libx.so",
                "int id(void); int Java_programs_User_more(void) { return id() + 40; }",
                provider.root.resolve("libcore.so")))
        .write();
    user.moreClassPath.addAll(List.of(provider.classes, provider.jars.get(0).file));
    assertThat(user.runJava("programs.User")).isEqualTo("41");
    assertThat(user.runJava("-Dalone=true", "programs.User"))
        .as("before the provider has asked for it")
        .isEqualTo("41");

    assertThat(user.runJava("programs.User", project(2).classPath()).lines())
        .as("after another class loader's core")
        .containsExactly("cpu 2", "41");
  }

  @Test
  void aNameThatEndsAnotherIsKeptWhileNothingElseHasIt() throws IOException {
    Application app = new Application(folder.resolve("p"));
    Path core = app.compile("libcore.so", returning(1));
    Path longer = app.compile("libzlibcore.so", "int more(void) { return 20; }");
    Path x =
        app.compile(
            "libx.so", "int id(void), more(void);" + JNI.formatted("id() + more()"), core, longer);
    app.cpuJar().internal(core).internal(longer).library(x).write();
    assertThat(app.runJava(LIB)).isEqualTo("cpu 21");
  }

  @Test
  void aDamagedRenamedCopyIsReplaced() throws IOException {
    Application app = project(1);
    app.runJava(LIB);
    Path copy =
        app.extractedFiles().stream()
            .filter(file -> file.endsWith("libcore.so"))
            .findFirst()
            .orElseThrow();
    Files.write(copy, new byte[(int) Files.size(copy)]);
    assertThat(app.runJava(LIB)).isEqualTo("cpu 1");
  }
}
