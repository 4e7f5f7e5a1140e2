/* The OpenCL set-up that the examples share. Nothing in it is specific to Clarify. */
#pragma once

#ifndef CL_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION 300
#endif
#include <CL/cl.h>

#include <stdio.h>
#include <stdlib.h>

typedef struct {
  cl_context context;
  cl_command_queue queue;
  cl_kernel kernel;
} Setup;

static inline void check(cl_int status) {
  if (status == CL_SUCCESS)
    return;
  fprintf(stderr, "an OpenCL call failed with %d\n", status);
  exit(EXIT_FAILURE);
}

/* Builds the kernel `name` of the file `path` for the first device. */
static inline Setup setUp(const char* path, const char* name) {
  static char text[4096];
  FILE* file = fopen(path, "r");
  if (!file) {
    perror(path);
    exit(EXIT_FAILURE);
  }
  size_t length = fread(text, 1, sizeof text, file);
  fclose(file);

  Setup setup;
  cl_platform_id platform;
  cl_device_id device;
  cl_int status;
  check(clGetPlatformIDs(1, &platform, NULL));
  check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_DEFAULT, 1, &device, NULL));
  setup.context = clCreateContext(NULL, 1, &device, NULL, NULL, &status);
  check(status);
  setup.queue = clCreateCommandQueueWithProperties(setup.context, device, NULL, &status);
  check(status);
  const char* source = text;
  cl_program program = clCreateProgramWithSource(setup.context, 1, &source, &length, &status);
  check(status);
  check(clBuildProgram(program, 1, &device, "", NULL, NULL));
  setup.kernel = clCreateKernel(program, name, &status);
  check(status);
  check(clReleaseProgram(program));
  return setup;
}

/* A copy of `data`, set as the kernel's argument `index`. */
static inline cl_mem bufferArgument(const Setup* setup, cl_uint index, void* data, size_t bytes) {
  cl_int status;
  cl_mem buffer = clCreateBuffer(setup->context, CL_MEM_COPY_HOST_PTR, bytes, data, &status);
  check(status);
  check(clSetKernelArg(setup->kernel, index, sizeof buffer, &buffer));
  return buffer;
}
