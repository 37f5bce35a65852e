"""The golden set: pages with what each must give. It is in the wheel, since `doctor --live` reads it."""
