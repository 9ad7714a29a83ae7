package io.github.cudamaven.core.jar;

import io.github.cudamaven.core.inputs.Checkout;
import io.github.cudamaven.core.inputs.SourceTree;
import io.github.cudamaven.core.jni.JavaClasses;
import io.github.cudamaven.core.process.Machine;
import io.github.cudamaven.core.project.DeclaredOptions;
import io.github.cudamaven.core.project.NativeInputs;
import io.github.cudamaven.core.project.Project;
import io.github.cudamaven.core.project.Sources;
import io.github.cudamaven.core.project.Target;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * A module's native code as it is now, and as one execution of a goal configures it.
 *
 * @param hashes of {@link NativeInputs#files}
 * @param signatures the native methods, and the Java constants that native code uses
 */
public record NativeSources(
    Checkout checkout,
    NativeInputs inputs,
    Target.Options options,
    DeclaredOptions declarations,
    JavaClasses classes,
    Map<String, String> hashes,
    List<String> signatures) {
  public static NativeSources read(
      Machine machine,
      NativeInputs inputs,
      Target.Options options,
      DeclaredOptions declarations,
      JavaClasses classes) {
    Map<String, Path> files = inputs.files();
    Map<String, String> hashes = new TreeMap<>();
    files.forEach((name, file) -> hashes.put(name, SourceTree.portableHash(file)));
    return new NativeSources(
        new Checkout(machine, inputs.project().folders().root()),
        inputs,
        options,
        declarations,
        classes,
        hashes,
        SourceDigest.signatures(files.values(), classes));
  }

  public Project project() {
    return inputs.project();
  }

  public Sources sources() {
    return inputs.sources();
  }

  /**
   * It takes the options as they are declared, so that every machine and every execution has one
   * digest.
   */
  public String digest() {
    return SourceDigest.of(
        hashes, signatures, DecisiveSettings.declared(declarations.text()).values());
  }
}
