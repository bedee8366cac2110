/* Doubles to eight digits, in the manner of "%.8g", with NA for NaN. Each returns the end, and adds
 * no zero byte. The text is the same on every machine. */
#ifndef KC_IO_TEXT_PRINT_NUMBER_H
#define KC_IO_TEXT_PRINT_NUMBER_H

enum { KC_NUMBERS_ROOM = 40 }; /* that either may write on */

char *kc_numbers_real(char *out, double value);

/* Ten to this power, also where a double could not hold it: 2.5e-1200. */
char *kc_numbers_power(char *out, double log10_value);

#endif
