/*
 * Textures, which kernels read through a sampler, and surfaces, which they read and write. Each
 * type in capitals is the driver API's form of the type before it.
 */
#ifndef FEMUR_HIP_API_TEXTURE_H
#define FEMUR_HIP_API_TEXTURE_H

#include "array.h"

FEMUR_HIP_BEGIN

#define hipTextureType1D 0x01
#define hipTextureType2D 0x02
#define hipTextureType3D 0x03
#define hipTextureTypeCubemap 0x0c
#define hipTextureType1DLayered 0xf1
#define hipTextureType2DLayered 0xf2
#define hipTextureTypeCubemapLayered 0xfc

/* Device code sees a texture object as an image descriptor followed by a sampler descriptor. */
#define HIP_IMAGE_OBJECT_SIZE_DWORD 12
#define HIP_SAMPLER_OBJECT_SIZE_DWORD 8
#define HIP_SAMPLER_OBJECT_OFFSET_DWORD HIP_IMAGE_OBJECT_SIZE_DWORD
#define HIP_TEXTURE_OBJECT_SIZE_DWORD (HIP_IMAGE_OBJECT_SIZE_DWORD + HIP_SAMPLER_OBJECT_SIZE_DWORD)

/* Flag of hipTexRefSetArray. */
#define HIP_TRSA_OVERRIDE_FORMAT 0x01

/* Flags of hipTexRefSetFlags and HIP_TEXTURE_DESC. */
#define HIP_TRSF_READ_AS_INTEGER 0x01
#define HIP_TRSF_NORMALIZED_COORDINATES 0x02
#define HIP_TRSF_SRGB 0x10

typedef struct __hip_texture *hipTextureObject_t;
typedef struct __hip_surface *hipSurfaceObject_t;

/* What a coordinate outside the texture reads. */
enum hipTextureAddressMode {
	hipAddressModeWrap = 0,
	hipAddressModeClamp = 1,
	hipAddressModeMirror = 2,
	hipAddressModeBorder = 3,
};

typedef enum HIPaddress_mode_enum {
	HIP_TR_ADDRESS_MODE_WRAP = 0,
	HIP_TR_ADDRESS_MODE_CLAMP = 1,
	HIP_TR_ADDRESS_MODE_MIRROR = 2,
	HIP_TR_ADDRESS_MODE_BORDER = 3,
} HIPaddress_mode;

enum hipTextureFilterMode {
	hipFilterModePoint = 0,
	hipFilterModeLinear = 1,
};

typedef enum HIPfilter_mode_enum {
	HIP_TR_FILTER_MODE_POINT = 0,
	HIP_TR_FILTER_MODE_LINEAR = 1,
} HIPfilter_mode;

enum hipTextureReadMode {
	hipReadModeElementType = 0,
	hipReadModeNormalizedFloat = 1,
};

enum hipSurfaceBoundaryMode {
	hipBoundaryModeZero = 0,
	hipBoundaryModeTrap = 1,
	hipBoundaryModeClamp = 2,
};

/* How a texture is sampled. */
typedef struct hipTextureDesc {
	enum hipTextureAddressMode addressMode[3];
	enum hipTextureFilterMode filterMode;
	enum hipTextureReadMode readMode;
	int sRGB;
	float borderColor[4];
	int normalizedCoords;
	unsigned int maxAnisotropy;
	enum hipTextureFilterMode mipmapFilterMode;
	float mipmapLevelBias;
	float minMipmapLevelClamp;
	float maxMipmapLevelClamp;
} hipTextureDesc;

typedef struct HIP_TEXTURE_DESC_st {
	HIPaddress_mode addressMode[3];
	HIPfilter_mode filterMode;
	unsigned int flags;
	unsigned int maxAnisotropy;
	HIPfilter_mode mipmapFilterMode;
	float mipmapLevelBias;
	float minMipmapLevelClamp;
	float maxMipmapLevelClamp;
	float borderColor[4];
	int reserved[12];
} HIP_TEXTURE_DESC;

/* The memory behind a texture or surface. resType chooses the member of res. */
typedef struct hipResourceDesc {
	hipResourceType resType;
	union {
		struct {
			hipArray_t array;
		} array;
		struct {
			hipMipmappedArray_t mipmap;
		} mipmap;
		struct {
			void *devPtr;
			hipChannelFormatDesc desc;
			size_t sizeInBytes;
		} linear;
		struct {
			void *devPtr;
			hipChannelFormatDesc desc;
			size_t width;
			size_t height;
			size_t pitchInBytes;
		} pitch2D;
	} res;
} hipResourceDesc;

typedef enum HIPresourcetype_enum {
	HIP_RESOURCE_TYPE_ARRAY = 0,
	HIP_RESOURCE_TYPE_MIPMAPPED_ARRAY = 1,
	HIP_RESOURCE_TYPE_LINEAR = 2,
	HIP_RESOURCE_TYPE_PITCH2D = 3,
} HIPresourcetype;

typedef HIPresourcetype hipResourcetype;

typedef struct HIP_RESOURCE_DESC_st {
	HIPresourcetype resType;
	union {
		struct {
			hipArray_t hArray;
		} array;
		struct {
			hipMipmappedArray_t hMipmappedArray;
		} mipmap;
		struct {
			hipDeviceptr_t devPtr;
			hipArray_Format format;
			unsigned int numChannels;
			size_t sizeInBytes;
		} linear;
		struct {
			hipDeviceptr_t devPtr;
			hipArray_Format format;
			unsigned int numChannels;
			size_t width;
			size_t height;
			size_t pitchInBytes;
		} pitch2D;
		struct {
			int reserved[32];
		} reserved;
	} res;
	unsigned int flags;
} HIP_RESOURCE_DESC;

typedef enum hipResourceViewFormat {
	hipResViewFormatNone = 0,
	hipResViewFormatUnsignedChar1 = 1,
	hipResViewFormatUnsignedChar2 = 2,
	hipResViewFormatUnsignedChar4 = 3,
	hipResViewFormatSignedChar1 = 4,
	hipResViewFormatSignedChar2 = 5,
	hipResViewFormatSignedChar4 = 6,
	hipResViewFormatUnsignedShort1 = 7,
	hipResViewFormatUnsignedShort2 = 8,
	hipResViewFormatUnsignedShort4 = 9,
	hipResViewFormatSignedShort1 = 10,
	hipResViewFormatSignedShort2 = 11,
	hipResViewFormatSignedShort4 = 12,
	hipResViewFormatUnsignedInt1 = 13,
	hipResViewFormatUnsignedInt2 = 14,
	hipResViewFormatUnsignedInt4 = 15,
	hipResViewFormatSignedInt1 = 16,
	hipResViewFormatSignedInt2 = 17,
	hipResViewFormatSignedInt4 = 18,
	hipResViewFormatHalf1 = 19,
	hipResViewFormatHalf2 = 20,
	hipResViewFormatHalf4 = 21,
	hipResViewFormatFloat1 = 22,
	hipResViewFormatFloat2 = 23,
	hipResViewFormatFloat4 = 24,
	hipResViewFormatUnsignedBlockCompressed1 = 25,
	hipResViewFormatUnsignedBlockCompressed2 = 26,
	hipResViewFormatUnsignedBlockCompressed3 = 27,
	hipResViewFormatUnsignedBlockCompressed4 = 28,
	hipResViewFormatSignedBlockCompressed4 = 29,
	hipResViewFormatUnsignedBlockCompressed5 = 30,
	hipResViewFormatSignedBlockCompressed5 = 31,
	hipResViewFormatUnsignedBlockCompressed6H = 32,
	hipResViewFormatSignedBlockCompressed6H = 33,
	hipResViewFormatUnsignedBlockCompressed7 = 34,
} hipResourceViewFormat;

typedef enum HIPresourceViewFormat_enum {
	HIP_RES_VIEW_FORMAT_NONE = 0,
	HIP_RES_VIEW_FORMAT_UINT_1X8 = 1,
	HIP_RES_VIEW_FORMAT_UINT_2X8 = 2,
	HIP_RES_VIEW_FORMAT_UINT_4X8 = 3,
	HIP_RES_VIEW_FORMAT_SINT_1X8 = 4,
	HIP_RES_VIEW_FORMAT_SINT_2X8 = 5,
	HIP_RES_VIEW_FORMAT_SINT_4X8 = 6,
	HIP_RES_VIEW_FORMAT_UINT_1X16 = 7,
	HIP_RES_VIEW_FORMAT_UINT_2X16 = 8,
	HIP_RES_VIEW_FORMAT_UINT_4X16 = 9,
	HIP_RES_VIEW_FORMAT_SINT_1X16 = 10,
	HIP_RES_VIEW_FORMAT_SINT_2X16 = 11,
	HIP_RES_VIEW_FORMAT_SINT_4X16 = 12,
	HIP_RES_VIEW_FORMAT_UINT_1X32 = 13,
	HIP_RES_VIEW_FORMAT_UINT_2X32 = 14,
	HIP_RES_VIEW_FORMAT_UINT_4X32 = 15,
	HIP_RES_VIEW_FORMAT_SINT_1X32 = 16,
	HIP_RES_VIEW_FORMAT_SINT_2X32 = 17,
	HIP_RES_VIEW_FORMAT_SINT_4X32 = 18,
	HIP_RES_VIEW_FORMAT_FLOAT_1X16 = 19,
	HIP_RES_VIEW_FORMAT_FLOAT_2X16 = 20,
	HIP_RES_VIEW_FORMAT_FLOAT_4X16 = 21,
	HIP_RES_VIEW_FORMAT_FLOAT_1X32 = 22,
	HIP_RES_VIEW_FORMAT_FLOAT_2X32 = 23,
	HIP_RES_VIEW_FORMAT_FLOAT_4X32 = 24,
	HIP_RES_VIEW_FORMAT_UNSIGNED_BC1 = 25,
	HIP_RES_VIEW_FORMAT_UNSIGNED_BC2 = 26,
	HIP_RES_VIEW_FORMAT_UNSIGNED_BC3 = 27,
	HIP_RES_VIEW_FORMAT_UNSIGNED_BC4 = 28,
	HIP_RES_VIEW_FORMAT_SIGNED_BC4 = 29,
	HIP_RES_VIEW_FORMAT_UNSIGNED_BC5 = 30,
	HIP_RES_VIEW_FORMAT_SIGNED_BC5 = 31,
	HIP_RES_VIEW_FORMAT_UNSIGNED_BC6H = 32,
	HIP_RES_VIEW_FORMAT_SIGNED_BC6H = 33,
	HIP_RES_VIEW_FORMAT_UNSIGNED_BC7 = 34,
} HIPresourceViewFormat;

/* A part of an array, perhaps read in another format. */
struct hipResourceViewDesc {
	hipResourceViewFormat format;
	size_t width;
	size_t height;
	size_t depth;
	unsigned int firstMipmapLevel;
	unsigned int lastMipmapLevel;
	unsigned int firstLayer;
	unsigned int lastLayer;
};

typedef struct HIP_RESOURCE_VIEW_DESC_st {
	HIPresourceViewFormat format;
	size_t width;
	size_t height;
	size_t depth;
	unsigned int firstMipmapLevel;
	unsigned int lastMipmapLevel;
	unsigned int firstLayer;
	unsigned int lastLayer;
	unsigned int reserved[16];
} HIP_RESOURCE_VIEW_DESC;

/*
 * A reference is a global variable of device code. References are deprecated in favour of objects.
 */

typedef struct textureReference {
	int normalized;
	enum hipTextureReadMode readMode;
	enum hipTextureFilterMode filterMode;
	enum hipTextureAddressMode addressMode[3];
	hipChannelFormatDesc channelDesc;
	int sRGB;
	unsigned int maxAnisotropy;
	enum hipTextureFilterMode mipmapFilterMode;
	float mipmapLevelBias;
	float minMipmapLevelClamp;
	float maxMipmapLevelClamp;
	hipTextureObject_t textureObject;
	int numChannels;
	hipArray_Format format;
} textureReference;

struct surfaceReference {
	hipSurfaceObject_t surfaceObject;
};

FEMUR_HIP_END

#endif
