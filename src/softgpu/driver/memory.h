/* The driver's ioctls that allocate memory and map it on GPUs. */
#ifndef SOFTGPU_DRIVER_MEMORY_H
#define SOFTGPU_DRIVER_MEMORY_H

#include "buffer.h"

/* The ioctls. Each returns 0 or an error number. */
int memory_allocate(struct kfd_ioctl_alloc_memory_of_gpu_args *args);
int memory_free(const struct kfd_ioctl_free_memory_of_gpu_args *args);
int memory_map(struct kfd_ioctl_map_memory_to_gpu_args *args);
int memory_unmap(struct kfd_ioctl_unmap_memory_from_gpu_args *args);
int memory_available(struct kfd_ioctl_get_available_memory_args *args);
int memory_svm(struct kfd_ioctl_svm_args *args);

/* Unmaps the buffer from every GPU, and frees it. */
void memory_destroy_buffer(struct buffer *buffer);

#endif
