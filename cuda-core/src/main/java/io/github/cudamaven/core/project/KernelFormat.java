package io.github.cudamaven.core.project;

import io.github.cudamaven.core.base.UserInput;

/** What a file in the kernels folder becomes. */
public enum KernelFormat {
  FATBIN,
  PTX,
  CUBIN,
  OPTIX_IR,
  SOURCE;

  public String extension() {
    return "." + UserInput.label(this).replace("-", "");
  }
}
