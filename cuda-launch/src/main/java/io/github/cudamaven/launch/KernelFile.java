package io.github.cudamaven.launch;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * For generated code: what a class was generated from. The plugin checks every compiled kernel
 * against it, and {@link KernelModule} those that it loads.
 */
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.TYPE)
public @interface KernelFile {
  /** The file's path in the kernels folder, without {@code .cu}. */
  String name();

  /** One line for each kernel and variable. */
  String[] signatures();
}
