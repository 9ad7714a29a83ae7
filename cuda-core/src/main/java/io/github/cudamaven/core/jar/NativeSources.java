package io.github.cudamaven.core.jar;

import io.github.cudamaven.core.jni.JavaClasses;
import io.github.cudamaven.core.project.NativeInputs;
import io.github.cudamaven.core.project.Project;
import io.github.cudamaven.core.project.Sources;

/** A module's native code as it is now: its sources, its native methods, and their digest. */
public record NativeSources(Project project, Sources sources, JavaClasses classes, String digest) {
  public static NativeSources read(Project project, Sources sources) {
    return read(project, sources, JavaClasses.scan(project.classes()));
  }

  public static NativeSources read(Project project, Sources sources, JavaClasses classes) {
    return new NativeSources(
        project, sources, classes, SourceDigest.of(new NativeInputs(project, sources), classes));
  }
}
