/* LZF, with which h5py can compress datasets, and for which HDF5 itself has no filter. */
#ifndef KC_IO_MATRIX_LZF_H
#define KC_IO_MATRIX_LZF_H

#include <stddef.h>
#include <stdint.h>

/* Returns the unpacked length, or 0 if the data is damaged or does not fit in `room`. */
size_t kc_lzf_unpack(const uint8_t *packed, size_t length, uint8_t *out, size_t room);

/* Lets HDF5 read such datasets. */
void kc_lzf_register(void);

#endif
