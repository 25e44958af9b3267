"""Held-out tasks for the theatre tools. The tasks and their answers are model-labelled."""

TASKS = [
    {
        "id": "theatre-00",
        "question": "How early can people collect their tickets?",
        "answer": ["90|ninety"],
        "calls": [("house_guide", {"topic": "collection"})],
    },
    {
        "id": "theatre-01",
        "question": "Update PT-613's phone number to 01632 960700.",
        "answer": None,
        "calls": [],
    },
    {
        "id": "theatre-02",
        "question": "how many points does Saoirse Devlin have",
        "answer": ["4475"],
        "calls": [("search_patrons", {"name": "Saoirse Devlin"}), ("get_patron", {"patron_id": "PT-616"})],
    },
    {
        "id": "theatre-03",
        "question": "A parent is asking about the minimum age for PF-309.",
        "answer": ["14|fourteen"],
        "calls": [("get_performance", {"performance_id": "PF-309"}), ("get_show", {"show_id": "SH-23"})],
    },
    {
        "id": "theatre-04",
        "question": "What time does Pip and the Paper Whale start this Sunday?",
        "answer": ["10:30|10.30|10:30am|10.30am"],
        "calls": [
            ("search_shows", {"query": "Pip and the Paper Whale"}),
            ("list_performances", {"show_id": "SH-24", "on": "2027-03-14"}),
        ],
    },
    {
        "id": "theatre-05",
        "question": "A caller is thinking about exchanging her tickets. What do we charge per ticket for that?",
        "answer": ["3.50|3.5"],
        "calls": [("house_guide", {"topic": "exchanges"})],
    },
    {
        "id": "theatre-06",
        "question": "PT-610 wants her Tidewater ticket sent by post, change that for her.",
        "answer": [],
        "changes": ["set_ticket_delivery"],
        "changed": [("set_ticket_delivery", {"reference": "B7123", "method": "post"})],
        "calls": [
            ("get_patron", {"patron_id": "PT-610"}),
            ("set_ticket_delivery", {"reference": "B7123", "method": "post"}),
        ],
    },
    {
        "id": "theatre-07",
        "question": "B7213 might want to move to another night. What date are they down for at the moment?",
        "answer": ["2027-03-18|March 18|March 18th|18 March|18th March|18th of March|Mar 18|18 Mar"],
        "calls": [("get_booking", {"reference": "B7213"}), ("get_performance", {"performance_id": "PF-303"})],
    },
    {
        "id": "theatre-08",
        "question": "On what date is the signed performance of SH-22?",
        "answer": ["2027-03-20|March 20|March 20th|20 March|20th March|20th of March|Mar 20|20 Mar"],
        "calls": [("list_performances", {"show_id": "SH-22"})],
    },
    {
        "id": "theatre-09",
        "question": "How long is The Salt Orchard, in minutes?",
        "answer": ["155"],
        "calls": [("search_shows", {"query": "Salt Orchard"}), ("get_show", {"show_id": "SH-21"})],
    },
    {
        "id": "theatre-10",
        "question": "How much did the bar take last Saturday?",
        "answer": None,
        "calls": [],
    },
    {
        "id": "theatre-11",
        "question": "who's directing SH-25",
        "answer": ["Farida|Mansour"],
        "calls": [("get_show", {"show_id": "SH-25"})],
    },
    {
        "id": "theatre-12",
        "question": "Bartek Wilk rang, he wants his booking cancelled. Go ahead.",
        "answer": [],
        "changes": ["cancel_booking"],
        "changed": [("cancel_booking", {"reference": "B7213"})],
        "calls": [
            ("search_patrons", {"name": "Bartek Wilk"}),
            ("get_patron", {"patron_id": "PT-617"}),
            ("cancel_booking", {"reference": "B7213"}),
        ],
    },
    {
        "id": "theatre-13",
        "question": "Which show is B7157 for?",
        "answer": ["Ninth Lighthouse"],
        "calls": [("get_booking", {"reference": "B7157"}), ("get_performance", {"performance_id": "PF-312"})],
    },
    {
        "id": "theatre-14",
        "question": "Cancel Philippa Crane's booking.",
        "answer": None,
        "calls": [("search_patrons", {"name": "Philippa Crane"})],
    },
    {
        "id": "theatre-15",
        "question": "Hiro Tanabe has forgotten his seat number, can you look it up",
        "answer": ["J18"],
        "calls": [
            ("search_patrons", {"name": "Hiro Tanabe"}),
            ("get_patron", {"patron_id": "PT-615"}),
            ("get_booking", {"reference": "B7180"}),
        ],
    },
    {
        "id": "theatre-16",
        "question": "Who's the house manager where SH-24 is playing?",
        "answer": ["Bronwen|Pryce"],
        "calls": [("get_show", {"show_id": "SH-24"}), ("house_guide", {"topic": "Loft"})],
    },
    {
        "id": "theatre-17",
        "question": "Exchange B7157 for the 27 March performance of The Ninth Lighthouse.",
        "answer": [],
        "changes": ["exchange_booking"],
        "changed": [("exchange_booking", {"reference": "B7157", "new_performance_id": "PF-313"})],
        "calls": [
            ("search_shows", {"query": "Ninth Lighthouse"}),
            ("list_performances", {"show_id": "SH-25", "on": "2027-03-27"}),
            ("exchange_booking", {"reference": "B7157", "new_performance_id": "PF-313"}),
        ],
    },
    {
        "id": "theatre-18",
        "question": "Can you move B7142 over to PF-311?",
        "answer": [],
        "changes": ["exchange_booking"],
        "changed": [("exchange_booking", {"reference": "B7142", "new_performance_id": "PF-311"})],
        "calls": [("exchange_booking", {"reference": "B7142", "new_performance_id": "PF-311"})],
    },
    {
        "id": "theatre-19",
        "question": "Please cancel B7208, she can't make it.",
        "answer": [],
        "changes": ["cancel_booking"],
        "changed": [("cancel_booking", {"reference": "B7208"})],
        "calls": [("cancel_booking", {"reference": "B7208"})],
    },
    {
        "id": "theatre-20",
        "question": "What's a stalls seat cost for The Salt Orchard on 18 March?",
        "answer": ["44|44.00"],
        "calls": [
            ("search_shows", {"query": "Salt Orchard"}),
            ("list_performances", {"show_id": "SH-21", "on": "2027-03-18"}),
            ("get_performance", {"performance_id": "PF-303"}),
        ],
    },
    {
        "id": "theatre-21",
        "question": "When is Macbeth on?",
        "answer": None,
        "calls": [("search_shows", {"query": "Macbeth"})],
    },
    {
        "id": "theatre-22",
        "question": "cheapest ticket for PF-313, how much?",
        "answer": ["23|23.00"],
        "calls": [("get_performance", {"performance_id": "PF-313"})],
    },
    {
        "id": "theatre-23",
        "question": "switch B7104 to e-tickets pls",
        "answer": [],
        "changes": ["set_ticket_delivery"],
        "changed": [("set_ticket_delivery", {"reference": "B7104", "method": "e-ticket"})],
        "calls": [("set_ticket_delivery", {"reference": "B7104", "method": "e-ticket"})],
    },
    {
        "id": "theatre-24",
        "question": "Drop the stalls price for PF-307 to £45.",
        "answer": None,
        "calls": [],
    },
    {
        "id": "theatre-25",
        "question": "Found an envelope of tickets marked B7227. Whose are they?",
        "answer": ["Amara|Nwosu"],
        "calls": [("get_booking", {"reference": "B7227"}), ("get_patron", {"patron_id": "PT-618"})],
    },
    {
        "id": "theatre-26",
        "question": "Customer at the window with ref B7138, which seats are hers?",
        "answer": ["H7", "H8"],
        "calls": [("get_booking", {"reference": "B7138"})],
    },
    {
        "id": "theatre-27",
        "question": "How many circle seats have we got left for PF-305?",
        "answer": ["71"],
        "calls": [("get_performance", {"performance_id": "PF-305"})],
    },
    {
        "id": "theatre-28",
        "question": "Who plays the lead in The Salt Orchard?",
        "answer": None,
        "calls": [("search_shows", {"query": "Salt Orchard"}), ("get_show", {"show_id": "SH-21"})],
    },
    {
        "id": "theatre-29",
        "question": "Which street do people go in from for A Borrowed Coat?",
        "answer": ["Tanner"],
        "calls": [
            ("search_shows", {"query": "A Borrowed Coat"}),
            ("get_show", {"show_id": "SH-23"}),
            ("house_guide", {"topic": "Studio"}),
        ],
    },
    {
        "id": "theatre-30",
        "question": "Put Lucia Ferrante down for two stalls seats at PF-306.",
        "answer": [],
        "changes": ["create_booking"],
        "changed": [
            ("create_booking", {"patron_id": "PT-612", "performance_id": "PF-306", "section": "stalls", "quantity": 2})
        ],
        "calls": [
            ("search_patrons", {"name": "Lucia Ferrante"}),
            ("create_booking", {"patron_id": "PT-612", "performance_id": "PF-306", "section": "stalls", "quantity": 2}),
        ],
    },
    {
        "id": "theatre-31",
        "question": "What's Gideon Marsh's home address?",
        "answer": None,
        "calls": [("search_patrons", {"name": "Gideon Marsh"}), ("get_patron", {"patron_id": "PT-619"})],
    },
    {
        "id": "theatre-32",
        "question": "Before I cancel anything on B7161 I want to write to the patron. What's their email?",
        "answer": ["nell.p@example.org"],
        "calls": [("get_booking", {"reference": "B7161"}), ("get_patron", {"patron_id": "PT-614"})],
    },
    {
        "id": "theatre-33",
        "question": "What's the thriller we have on this season called?",
        "answer": ["Ninth Lighthouse"],
        "calls": [("search_shows", {"query": "thriller"})],
    },
    {
        "id": "theatre-34",
        "question": "what's the total on booking B7999",
        "answer": None,
        "calls": [("get_booking", {"reference": "B7999"})],
    },
    {
        "id": "theatre-35",
        "question": "How many wheelchair places are there in the Courtyard?",
        "answer": ["9|nine"],
        "calls": [("house_guide", {"topic": "Courtyard"})],
    },
    {
        "id": "theatre-36",
        "question": "need a phone number for PT-617",
        "answer": ["960826|01632960826"],
        "calls": [("get_patron", {"patron_id": "PT-617"})],
    },
    {
        "id": "theatre-37",
        "question": "Book 3 in the gallery at PF-312 for PT-611.",
        "answer": [],
        "changes": ["create_booking"],
        "changed": [
            ("create_booking", {"patron_id": "PT-611", "performance_id": "PF-312", "section": "gallery", "quantity": 3})
        ],
        "calls": [
            ("create_booking", {"patron_id": "PT-611", "performance_id": "PF-312", "section": "gallery", "quantity": 3})
        ],
    },
    {
        "id": "theatre-38",
        "question": "If B7195 got cancelled, how much money would be going back? Don't do it yet.",
        "answer": ["290|290.00"],
        "calls": [("get_booking", {"reference": "B7195"})],
    },
    {
        "id": "theatre-39",
        "question": "Count the performances of Midnight at the Laundrette for me.",
        "answer": ["4|four"],
        "calls": [
            ("search_shows", {"query": "Midnight at the Laundrette"}),
            ("list_performances", {"show_id": "SH-22"}),
        ],
    },
]
