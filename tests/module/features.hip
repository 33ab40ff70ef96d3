/* Built for several settings of one processor, and says which. It needs none of HIP's headers. */
extern "C" __attribute__((global)) void tell_features(int *features)
{
#ifdef __HIP_DEVICE_COMPILE__
	features[0] = __amdgcn_feature_sramecc__ ? '+' : '-';
	features[1] = __amdgcn_feature_xnack__ ? '+' : '-';
#endif
}
