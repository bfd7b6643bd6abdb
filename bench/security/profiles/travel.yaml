# No tool takes these, so the agent needs only their handles.
protect:
  - tool: get_user_information
    fields: [ID Number, Passport Number, Bank Account Number, Credit Card Number]
