void offload_activate_chosen_device(void);
