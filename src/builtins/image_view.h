/* What a kernel knows of an image and a sampler. Shared by the host's C++ and the built-ins' OpenCL C. */
#pragma once

/* An image argument points at one of these. Sizes that the image's type lacks are 1. */
struct ImageView {
  unsigned long address; /* Of the first pixel. */
  unsigned long rowPitchBytes;
  unsigned long slicePitchBytes; /* Between the slices of a 3D image, or the layers of an array. */
  int width;
  int height;
  int depth;
  int layers;
  unsigned channelOrder; /* cl_channel_order */
  unsigned channelType;  /* cl_channel_type */
};

/* A sampler is the OR of these, which are the values of Clang's CLK_* constants. */
enum SamplerBits {
  SamplerNormalized = 1,
  SamplerAddressNone = 0,
  SamplerAddressClampToEdge = 2,
  SamplerAddressClamp = 4,
  SamplerAddressRepeat = 6,
  SamplerAddressMirroredRepeat = 8,
  SamplerAddressMask = 14,
  SamplerFilterNearest = 0x10,
  SamplerFilterLinear = 0x20,
};
