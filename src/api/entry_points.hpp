#pragma once

#include <CL/cl_icd.h>

/// Each file of entry points keeps them to itself, and puts them in the table.
namespace clarify::api {

void addPlatformEntryPoints(cl_icd_dispatch& table);
void addDeviceEntryPoints(cl_icd_dispatch& table);
void addContextEntryPoints(cl_icd_dispatch& table);
void addQueueEntryPoints(cl_icd_dispatch& table);
void addEventEntryPoints(cl_icd_dispatch& table);
void addMemoryEntryPoints(cl_icd_dispatch& table);
void addBufferEntryPoints(cl_icd_dispatch& table);
void addRectangleEntryPoints(cl_icd_dispatch& table);
void addImageEntryPoints(cl_icd_dispatch& table);
void addImageTransferEntryPoints(cl_icd_dispatch& table);
void addSamplerEntryPoints(cl_icd_dispatch& table);
void addSvmEntryPoints(cl_icd_dispatch& table);
void addProgramEntryPoints(cl_icd_dispatch& table);
void addKernelEntryPoints(cl_icd_dispatch& table);
void addKernelArgumentEntryPoints(cl_icd_dispatch& table);
void addLaunchEntryPoints(cl_icd_dispatch& table);
void addUnsupportedEntryPoints(cl_icd_dispatch& table);

/// The functions of `cl_khr_icd`, which lead to the platform that the application sees. Null for any other name.
void* findLoaderFunction(const char* name);

} // namespace clarify::api
